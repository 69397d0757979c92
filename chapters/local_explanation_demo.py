"""Fit a model of late orders and explain it in four ways, with plain scikit-learn.

This is the worked example from chapter 3 of Explaining Predictions. It needs NumPy, SciPy,
pandas, Matplotlib and scikit-learn, and no other file. Run it with

    python local_explanation_demo.py

It prints its results and saves local_pdp_ice.png in the folder that you run it from.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit  # the sigmoid: log odds to probability
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

# Step 1. Make up 400 orders. The draws share a generator, so their order matters.
rng = np.random.default_rng(20261020)
n_orders = 400
x1 = rng.standard_normal(n_orders)
x2 = 0.8 * x1 + 0.6 * rng.standard_normal(n_orders)
X = pd.DataFrame({"x1": x1, "x2": x2})
true_log_odds = -1 + 1.5 * x1 + 1.5 * x2  # the model never sees this rule
y = rng.binomial(1, expit(true_log_odds))  # 1 means late

# Step 2. Set a quarter aside, with the same share of late orders in both parts.
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.25, stratify=y, random_state=2
)

# Step 3. Fit, and check that the model is worth explaining.
model = Pipeline([("scale", StandardScaler()), ("logistic", LogisticRegression())])
model.fit(X_train, y_train)
test_auc = roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
print(f"Test ROC AUC: {test_auc:.4f}")

# Step 4. The regression sits behind the scaler, so its coefficients are per SD.
per_sd = pd.Series(model["logistic"].coef_[0], index=X.columns)
intercept = model["logistic"].intercept_[0]
for feature in X.columns:
    print(f"Coefficient of {feature}: {per_sd[feature]:.4f} log odds per SD")
print(f"Intercept: {intercept:.4f} log odds at the training mean")

# Step 5. Shuffle each test column. The spread is not a confidence interval.
shuffles = permutation_importance(
    model, X_test, y_test, scoring="roc_auc", n_repeats=30, random_state=1
)
for feature, drops in zip(X.columns, shuffles.importances, strict=True):
    print(f"Importance of {feature}: {drops.mean():.4f} AUC lost")
    print(f"  spread among the shuffles: {drops.std():.4f}")

# Step 6. One ICE curve for each test row, and their mean, the PDP.
curves = {
    feature: partial_dependence(model, X_test, [feature], kind="both", grid_resolution=20)
    for feature in X.columns
}

# The pipeline takes raw features, so the horizontal axis is in raw units.
fig, axes = plt.subplots(1, 2, figsize=(7, 3.4), sharey=True, layout="constrained")
for ax, feature, color in zip(axes, X.columns, ["C0", "C1"], strict=True):
    grid = curves[feature]["grid_values"][0]
    ice = curves[feature]["individual"][0]
    ice_lines = ax.plot(grid, ice.T, color=color, alpha=0.35, lw=0.7)
    pdp_lines = ax.plot(grid, curves[feature]["average"][0], color="black", lw=2.5)
    ax.set_xlabel(f"{feature} (raw units)")
axes[0].set_ylabel("Predicted probability")
labels = ["ICE: one order", "PDP: their mean"]
fig.legend([ice_lines[0], pdp_lines[0]], labels, loc="outside upper center", ncols=2)

# Step 7. Split one prediction into contributions, measured from the training mean.
order = X_test.iloc[[0]]  # the double brackets keep it a one-row frame
standardised = model["scale"].transform(order)[0]
contributions = per_sd * standardised
log_odds = intercept + contributions.sum()
for feature, value in order.iloc[0].items():
    print(f"Order's {feature}: {value:.4f}")
    print(f"Contribution of {feature}: {contributions[feature]:+.4f} log odds")
print(f"Rebuilt log odds: {log_odds:.4f}")
print(f"Rebuilt probability: {expit(log_odds):.4f}")
print(f"Model's probability: {model.predict_proba(order)[0, 1]:.4f}")

fig.savefig("local_pdp_ice.png", dpi=150)
print("Saved local_pdp_ice.png")
