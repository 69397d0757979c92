"""Inputs and answers as JSON, the only thing that passes between an answer and its judge."""

import json
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd


def to_json(data: Any) -> str:
    """Write data as JSON, tagging arrays and frames so that `from_json` can rebuild them."""
    return json.dumps(data, default=_tagged, separators=(",", ":"))


def from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_untagged)


def _tagged(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        columns = {name: value[name].to_numpy() for name in value}
        return {"@frame": columns, "index": value.index.tolist()}
    if isinstance(value, pd.Series):
        return {"@series": value.to_numpy(), "index": value.index.tolist(), "name": value.name}
    if isinstance(value, np.ndarray):
        return {"@array": value.tolist(), "dtype": value.dtype.str}
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"A {type(value).__name__} is not plain data. Build it in the probe instead.")


def _untagged(value: dict[str, Any]) -> Any:
    if "@frame" in value:
        return pd.DataFrame(value["@frame"], index=value["index"])
    if "@series" in value:
        return pd.Series(value["@series"], index=value["index"], name=value["name"])
    if "@array" in value:
        return np.array(value["@array"], dtype=value["dtype"])
    return value


def plain(answer: Any) -> Any:
    """Reduce an answer to numbers, text, lists and dicts, so that its container does not matter."""
    if isinstance(answer, np.ndarray) and answer.dtype.kind in "biufU":
        return answer.tolist()
    if isinstance(answer, np.ndarray | np.generic):
        return plain(answer.tolist())
    if answer is None or isinstance(answer, str | bool):
        return answer
    if isinstance(answer, pd.DataFrame):
        return plain(answer.to_numpy())
    if isinstance(answer, pd.Series):
        named = all(isinstance(label, str) for label in answer.index)
        return plain(answer.to_dict() if named and answer.index.is_unique else answer.to_numpy())
    if isinstance(answer, Mapping):
        return {str(key): plain(value) for key, value in answer.items()}
    if isinstance(answer, set | frozenset):
        return sorted((plain(item) for item in answer), key=str)
    if isinstance(answer, Iterable):
        return [plain(item) for item in answer]
    if isinstance(answer, Integral):
        return int(answer)
    if isinstance(answer, complex) and abs(answer.imag) < 1e-12:
        return answer.real  # from NumPy 2.5, `eig` gives even real eigenvalues as complex numbers
    if isinstance(answer, SupportsFloat):
        return float(answer)
    return f"<{type(answer).__name__}>"
