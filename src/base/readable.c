#include "base/readable.h"

#include <math.h>
#include <string.h>

static const char *sign_of(double value)
{
    return value < 0 ? "−" : "";
}

lg_formatted_t lg_fixed(double value, int decimals)
{
    lg_formatted_t figure;
    if (isnan(value)) return (lg_formatted_t){"–"};
    if (fabs(value) >= 1e15) return lg_power_of_ten(value, 3);
    const bool shows = fabs(value) > 0.5 * pow(10, -decimals);
    lg_format(figure.text, sizeof figure.text, "%s%.*f", shows ? sign_of(value) : "", decimals,
              fabs(value));
    return figure;
}

lg_formatted_t lg_power_of_ten(double value, int digits)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (isinf(value)) return value < 0 ? (lg_formatted_t){"−∞"} : (lg_formatted_t){"∞"};
    lg_formatted_t figure;
    char plain[LG_NUMBER_SIZE];
    lg_format(plain, sizeof plain, "%.*e", digits - 1, fabs(value));
    const char *power = strchr(plain, 'e');
    int length = (int)(power - plain);
    while (length > 1 && strchr("0.", plain[length - 1])) length--;
    if (length == 1 && *plain == '1') length = 0;
    int used = lg_format(figure.text, sizeof figure.text, "%s%.*s%s10%s", sign_of(value), length,
                         plain, length ? "×" : "", power[1] == '-' ? "⁻" : "");
    for (power += 2 + (power[2] == '0'); *power; power++)
        used += lg_format(figure.text + used, sizeof figure.text - (size_t)used, "%s",
                          raised[*power - '0']);
    return figure;
}

lg_formatted_t lg_significant(double value, int digits)
{
    if (isnan(value) || value == 0) return lg_fixed(value, 0);
    if (fabs(value) < 1e-4 || fabs(value) >= 1e7) return lg_power_of_ten(value, digits);
    return lg_fixed(value, LG_MAX(digits - 1 - (int)floor(log10(fabs(value))), 0));
}

static lg_formatted_t one_ratio(double ratio, int decimals)
{
    if (ratio >= 10) return lg_significant(ratio, ratio < 1e7 ? 3 : 2);
    return ratio < 0.1 ? lg_significant(ratio, 2) : lg_fixed(ratio, decimals);
}

lg_formatted_t lg_ratio(double ratio, double low, double high)
{
    const double gap = fmax(fabs(ratio - 1), fmax(fabs(low - 1), fabs(high - 1)));
    const int decimals = gap > 0 ? (int)fmin(fmax(1 - floor(log10(gap)), 2), 9) : 2;
    lg_formatted_t figure = one_ratio(ratio, decimals);
    const size_t used = strlen(figure.text);
    if (!isnan(low) || !isnan(high))
        lg_format(figure.text + used, sizeof figure.text - used, " (%s to %s)",
                  one_ratio(low, decimals).text, one_ratio(high, decimals).text);
    return figure;
}

lg_formatted_t lg_estimate_text(double estimate, double low, double high)
{
    lg_formatted_t out = lg_significant(estimate, 3);
    if (!isnan(low) || !isnan(high))
        lg_format(out.text, sizeof out.text, "%s (%s to %s)", lg_significant(estimate, 3).text,
                  lg_significant(low, 3).text, lg_significant(high, 3).text);
    return out;
}

lg_formatted_t lg_percent(double share)
{
    const double gap = fmin(fabs(share), fabs(1 - share));
    lg_formatted_t figure =
        lg_fixed(100 * share, gap > 1e-9 && gap < 0.001 ? -2 - (int)floor(log10(gap)) : 1);
    if (!isnan(share)) memcpy(strchr(figure.text, '\0'), "%", 2);
    return figure;
}

lg_formatted_t lg_count(double count)
{
    if (!(count < 1e15) || (count < 10 && count != floor(count))) return lg_significant(count, 3);
    const lg_formatted_t plain = lg_fixed(count, count != floor(count));
    lg_formatted_t figure = {""};
    const int whole = (int)strcspn(plain.text, ".");
    for (int from = 0, to = 0; plain.text[from]; from++) {
        if (from && from < whole && (whole - from) % 3 == 0) figure.text[to++] = ',';
        figure.text[to++] = plain.text[from];
    }
    return figure;
}

lg_formatted_t lg_p_value_text(double p)
{
    return p < 0.001 ? (lg_formatted_t){"<0.001"} : lg_fixed(p, p < 0.1 ? 3 : 2);
}
