"""Find the cheapest thing to give up when constraints cannot all hold.

Names are imported on first use, so that `unknot --help` loads neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unknot.api.conversions import from_networkx as from_networkx
    from unknot.api.conversions import from_pandas as from_pandas
    from unknot.api.conversions import to_networkx as to_networkx
    from unknot.api.conversions import to_pandas as to_pandas
    from unknot.api.entailment import reduce as reduce
    from unknot.api.entailment import score as score
    from unknot.api.measuring import measure as measure
    from unknot.api.measuring import split as split
    from unknot.api.qualitative import check as check
    from unknot.api.qualitative import infer as infer
    from unknot.api.qualitative import repair as repair
    from unknot.api.reasoner import Reasoner as Reasoner
    from unknot.api.reasoner import Step as Step
    from unknot.api.weighted import solve as solve
    from unknot.core.errors import InputError as InputError
    from unknot.core.errors import UnknotError as UnknotError
    from unknot.core.errors import WrongAnswerError as WrongAnswerError
    from unknot.core.result import Progress as Progress
    from unknot.core.result import Status as Status
    from unknot.formats.qualitative.common.gqr_calculus import read_calculus as read_calculus
    from unknot.formats.reading import read as read
    from unknot.formats.reading import read_all as read_all
    from unknot.formats.saving import write as write
    from unknot.qualitative.model.bounds import Bound as Bound
    from unknot.qualitative.model.comparisons import ReduceResult as ReduceResult
    from unknot.qualitative.model.comparisons import ScoreResult as ScoreResult
    from unknot.qualitative.model.dates import add_date_facts as add_date_facts
    from unknot.qualitative.model.link import Link as Link
    from unknot.qualitative.model.merge import merge as merge
    from unknot.qualitative.model.network import Network as Network
    from unknot.qualitative.model.results import CheckResult as CheckResult
    from unknot.qualitative.model.results import InferResult as InferResult
    from unknot.qualitative.model.results import Mark as Mark
    from unknot.qualitative.model.results import MeasureResult as MeasureResult
    from unknot.qualitative.model.results import Repair as Repair
    from unknot.qualitative.model.results import RepairResult as RepairResult
    from unknot.qualitative.model.results import SplitResult as SplitResult
    from unknot.report.page import to_html as to_html
    from unknot.weighted.model.cost_network import CostNetwork as CostNetwork
    from unknot.weighted.model.evaluation import Evaluation as Evaluation
    from unknot.weighted.model.evaluation import Payment as Payment
    from unknot.weighted.model.records import Handle as Handle
    from unknot.weighted.model.results import Constraint as Constraint
    from unknot.weighted.model.results import RunnerUp as RunnerUp
    from unknot.weighted.model.results import SolveResult as SolveResult
    from unknot.weighted.model.variables import Variable as Variable

# The cost of a hard constraint. As infinity, it stays hard under sums, scaling and negation.
FORBIDDEN = float("inf")

_HOMES = {
    "Bound": "qualitative.model.bounds",
    "CheckResult": "qualitative.model.results",
    "Constraint": "weighted.model.results",
    "CostNetwork": "weighted.model.cost_network",
    "Evaluation": "weighted.model.evaluation",
    "Handle": "weighted.model.records",
    "InferResult": "qualitative.model.results",
    "InputError": "core.errors",
    "Link": "qualitative.model.link",
    "Mark": "qualitative.model.results",
    "MeasureResult": "qualitative.model.results",
    "Network": "qualitative.model.network",
    "Payment": "weighted.model.evaluation",
    "Progress": "core.result",
    "Reasoner": "api.reasoner",
    "ReduceResult": "qualitative.model.comparisons",
    "Repair": "qualitative.model.results",
    "RepairResult": "qualitative.model.results",
    "RunnerUp": "weighted.model.results",
    "ScoreResult": "qualitative.model.comparisons",
    "SolveResult": "weighted.model.results",
    "SplitResult": "qualitative.model.results",
    "Status": "core.result",
    "Step": "api.reasoner",
    "UnknotError": "core.errors",
    "Variable": "weighted.model.variables",
    "WrongAnswerError": "core.errors",
    "add_date_facts": "qualitative.model.dates",
    "check": "api.qualitative",
    "from_networkx": "api.conversions",
    "from_pandas": "api.conversions",
    "infer": "api.qualitative",
    "measure": "api.measuring",
    "merge": "qualitative.model.merge",
    "read": "formats.reading",
    "read_all": "formats.reading",
    "read_calculus": "formats.qualitative.common.gqr_calculus",
    "reduce": "api.entailment",
    "repair": "api.qualitative",
    "score": "api.entailment",
    "solve": "api.weighted",
    "split": "api.measuring",
    "to_html": "report.page",
    "to_networkx": "api.conversions",
    "to_pandas": "api.conversions",
    "write": "formats.saving",
}

# Type checkers use the imports above. They must not see this, or any misspelt name would pass.
if not TYPE_CHECKING:
    __all__ = ["FORBIDDEN", *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'unknot' has no attribute {name!r}")
        return getattr(import_module(f"unknot.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
