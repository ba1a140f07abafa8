"""Find the cheapest thing to give up when constraints cannot all hold.

Names are imported on first use, so that `unknot --help` loads neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unknot.api.costs import solve as solve
    from unknot.api.networks import check as check
    from unknot.api.networks import infer as infer
    from unknot.api.networks import repair as repair
    from unknot.core.costs import FORBIDDEN as FORBIDDEN
    from unknot.core.errors import InputError as InputError
    from unknot.core.errors import UnknotError as UnknotError
    from unknot.core.result import Progress as Progress
    from unknot.core.result import Status as Status
    from unknot.formats.networks.calculi import read_calculus as read_calculus
    from unknot.formats.registry import read as read
    from unknot.formats.registry import read_all as read_all
    from unknot.qualitative.network import Link as Link
    from unknot.qualitative.network import Network as Network
    from unknot.weighted.model import CostNetwork as CostNetwork

_HOMES = {
    "CostNetwork": "weighted.model",
    "FORBIDDEN": "core.costs",
    "InputError": "core.errors",
    "Link": "qualitative.network",
    "Network": "qualitative.network",
    "Progress": "core.result",
    "Status": "core.result",
    "UnknotError": "core.errors",
    "check": "api.networks",
    "infer": "api.networks",
    "read": "formats.registry",
    "read_all": "formats.registry",
    "read_calculus": "formats.networks.calculi",
    "repair": "api.networks",
    "solve": "api.costs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unknot' has no attribute {name!r}")
    return getattr(import_module(f"unknot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
