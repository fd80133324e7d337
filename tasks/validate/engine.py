"""Runs expectations on a table of facts with Great Expectations, offline and in silence."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from ..errors import DigitflowError

_LONG_LISTS = ("unexpected_list", "unexpected_index_list", "unexpected_index_query")


@dataclass(frozen=True)
class Outcome:
    passed: bool

    rows: list[int]
    """The index of each row that failed. It is empty for an expectation on a whole column."""

    record: dict[str, Any]
    """Great Expectations' own result, less its full lists."""


def load_suite(path: Path) -> list[Expectation]:
    """One by one, since `ExpectationSuite` only logs an expectation that it cannot build, and drops it."""
    try:
        saved = json.loads(path.read_bytes())["expectations"]
        return [ExpectationConfiguration(**each).to_domain_obj() for each in saved]
    except Exception as error:  # Each way of being wrong has its own class of error.
        raise DigitflowError(
            f"validate.suite, {path}, is not a Great Expectations suite ({error}).\n"
            "Save it with json.dumps(suite.to_json_dict())."
        ) from None


def describe_suite(expectations: Sequence[Expectation]) -> dict[str, Any]:
    """In the form that `load_suite` reads."""
    return {"name": "digitflow", "expectations": [_configuration(each) for each in expectations]}


def check(facts: pd.DataFrame, expectations: Sequence[Expectation]) -> list[Outcome]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    with warnings.catch_warnings(action="ignore"):
        asset = (
            gx.get_context(config, mode="ephemeral")
            .data_sources.add_pandas("read")
            .add_dataframe_asset("facts")
        )
        batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": facts})
        return [_outcome(each, batch.validate(each, result_format="COMPLETE")) for each in expectations]


def _outcome(expectation: Expectation, result: Any) -> Outcome:
    rows = [] if result.success else result.result.get("unexpected_index_list") or []
    for name in _LONG_LISTS:
        result.result.pop(name, None)
    record = {
        "success": bool(result.success),
        "expectation_config": _configuration(expectation),
        "result": result.to_json_dict()["result"],
    }
    return Outcome(bool(result.success), [int(row) for row in rows], record)


def _configuration(expectation: Expectation) -> dict[str, Any]:
    """Without the id, which is random."""
    return {name: value for name, value in expectation.configuration.to_json_dict().items() if name != "id"}
