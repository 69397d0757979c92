"""Explain a fitted model: the data, methods and plots of *Explaining Predictions*.

One idea carries nearly every method: predict on altered copies of the rows. It is written once,
in ``helpers.core.prediction``. Each method is a short file in ``helpers.methods``, and its picture
is drawn in ``helpers.plots``. A name is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_MODULES = {
    "demo": ["late_orders", "demo_pipeline", "load_demo", "Demo"],
    "flights": ["load_flights"],
    "methods.coefficients": ["coefficients", "Coefficients"],
    "methods.importance": ["permutation_importance", "Importance"],
    "methods.conditional": ["conditional_importance"],
    "methods.dropping": ["drop_column_importance"],
    "methods.nulls": ["compare_with_nulls", "NullComparison"],
    "methods.refitting": [
        "refit_importance",
        "RefitImportance",
        "refit_dependence",
        "RefitDependence",
    ],
    "methods.dependence": ["partial_dependence", "PartialDependence"],
    "methods.accumulated": ["accumulated_effects", "AccumulatedEffects"],
    "methods.contributions": ["local_contributions", "Contributions"],
    "methods.shapley": ["shapley_values"],
    "methods.games": ["shapley_game", "shapley_weight"],
    "methods.collinearity": ["collinearity", "Collinearity"],
    "methods.interactions": [
        "joint_dependence",
        "JointDependence",
        "interaction_strength",
        "InteractionStrength",
    ],
    "methods.local_surrogate": ["local_surrogate", "LocalSurrogate"],
    "methods.global_surrogate": ["global_surrogate", "GlobalSurrogate"],
    "methods.counterfactuals": ["counterfactuals", "Counterfactuals"],
    "plots.movable": ["slider"],
    "plots.style": ["use_style", "feature_color", "PALETTE"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_MODULE_OF)

if TYPE_CHECKING:
    from helpers.demo import Demo as Demo
    from helpers.demo import demo_pipeline as demo_pipeline
    from helpers.demo import late_orders as late_orders
    from helpers.demo import load_demo as load_demo
    from helpers.flights import load_flights as load_flights
    from helpers.methods.accumulated import AccumulatedEffects as AccumulatedEffects
    from helpers.methods.accumulated import accumulated_effects as accumulated_effects
    from helpers.methods.coefficients import Coefficients as Coefficients
    from helpers.methods.coefficients import coefficients as coefficients
    from helpers.methods.collinearity import Collinearity as Collinearity
    from helpers.methods.collinearity import collinearity as collinearity
    from helpers.methods.conditional import conditional_importance as conditional_importance
    from helpers.methods.contributions import Contributions as Contributions
    from helpers.methods.contributions import local_contributions as local_contributions
    from helpers.methods.counterfactuals import Counterfactuals as Counterfactuals
    from helpers.methods.counterfactuals import counterfactuals as counterfactuals
    from helpers.methods.dependence import PartialDependence as PartialDependence
    from helpers.methods.dependence import partial_dependence as partial_dependence
    from helpers.methods.dropping import drop_column_importance as drop_column_importance
    from helpers.methods.games import shapley_game as shapley_game
    from helpers.methods.games import shapley_weight as shapley_weight
    from helpers.methods.global_surrogate import GlobalSurrogate as GlobalSurrogate
    from helpers.methods.global_surrogate import global_surrogate as global_surrogate
    from helpers.methods.importance import Importance as Importance
    from helpers.methods.importance import permutation_importance as permutation_importance
    from helpers.methods.interactions import InteractionStrength as InteractionStrength
    from helpers.methods.interactions import JointDependence as JointDependence
    from helpers.methods.interactions import interaction_strength as interaction_strength
    from helpers.methods.interactions import joint_dependence as joint_dependence
    from helpers.methods.local_surrogate import LocalSurrogate as LocalSurrogate
    from helpers.methods.local_surrogate import local_surrogate as local_surrogate
    from helpers.methods.nulls import NullComparison as NullComparison
    from helpers.methods.nulls import compare_with_nulls as compare_with_nulls
    from helpers.methods.refitting import RefitDependence as RefitDependence
    from helpers.methods.refitting import RefitImportance as RefitImportance
    from helpers.methods.refitting import refit_dependence as refit_dependence
    from helpers.methods.refitting import refit_importance as refit_importance
    from helpers.methods.shapley import shapley_values as shapley_values
    from helpers.plots.movable import slider as slider
    from helpers.plots.style import PALETTE as PALETTE
    from helpers.plots.style import feature_color as feature_color
    from helpers.plots.style import use_style as use_style
else:  # Hidden from type checkers, so that they still catch a misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"helpers has no {name!r}. It offers: {', '.join(__all__)}.")
        return getattr(import_module(f"helpers.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
