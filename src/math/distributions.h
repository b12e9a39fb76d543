/* Tails and quantiles. Tails are computed directly: 1 - cdf would round to 0 below 1e-16. */
#ifndef LG_MATH_DISTRIBUTIONS_H
#define LG_MATH_DISTRIBUTIONS_H

/* P(|Z| > |z|) for a standard normal Z. */
double lg_normal_p_value(double z);

/* The z with P(Z <= z) = p, for p strictly between 0 and 1. */
double lg_normal_quantile(double p);

/* The z with P(|Z| <= z) = level: 1.96 for 0.95. */
double lg_normal_critical(double level);

/* P(X > x) for a chi-square X. NaN unless df is positive. */
double lg_chi_square_p_value(double x, double df);

/* P(X > x) for an F-distributed X. With an infinite df2, X is a chi-square over df1. NaN unless
 * both are positive. */
double lg_f_p_value(double x, double df1, double df2);

/* P(|T| > |t|), and the t with P(|T| <= t) = level, for Student's T. An infinite df gives the
 * normal's, bit for bit. NaN unless df is positive. */
double lg_t_p_value(double t, double df);
double lg_t_critical(double level, double df);

/* 1 / (1 + exp(-log_odds)), to full relative accuracy in both tails. This and the next two are for
 * the log odds of any proportion. A model's risks come from its family.
 */
double lg_sigmoid(double log_odds);

/* Its inverse. */
double lg_logit(double risk);

static inline double lg_identity(double x)
{
    return x;
}

/* log(1 + exp(x)): the loss of a row whose log odds are x on the wrong side. */
double lg_softplus(double x);

/* The logarithm of the binomial coefficient (a + b)! / (a! b!). */
double lg_log_binomial(double a, double b);

#endif
