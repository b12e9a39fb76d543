"""Who dies of melanoma? Fits a model, prints its odds ratios, and gives four patients their risks.

python melanoma.py data/melanoma.csv
"""

import sys

import liblogit

model = liblogit.fit("dead ~ sex + age + thickness + ulcer", data=sys.argv[1])
print(model)

patients = {
    "sex": [1, 1, 0, 0],
    "age": [75, 75, 75, 55],
    "thickness": [2.9, 2.9, 2.9, 2.9],
    "ulcer": [1, 0, 1, 1],
}
print("\nRisk of death from melanoma:")
for risk, sex, age, thickness, ulcer in zip(
    model.predict(patients), *patients.values(), strict=True
):
    person, kind = "man" if sex else "woman", "ulcerated" if ulcer else "not ulcerated"
    print(f"  {risk:.7f} for a {person} of {age} with a {thickness} mm tumour, {kind}")
