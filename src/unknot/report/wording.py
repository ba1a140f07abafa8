"""What a result says, in the user's own words, ids and labels. The terminal and the page both show this."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from unknot.core.result import Optimum, Result, Status
from unknot.qualitative.calculi.calculus import plain
from unknot.qualitative.explain.chains import chain
from unknot.qualitative.explain.sums import Accountant
from unknot.qualitative.model.bounds import DATE_LINK, Needs
from unknot.qualitative.model.labelling import Labelled
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import CheckResult, Mark, Repair, RepairResult
from unknot.report.sums import moved_text, sum_text

MARKS = {Mark.FORCED: "forced", Mark.CHOICE: "one of several choices", Mark.UNDETERMINED: "undetermined"}
_MAX_SUMS = 500  # each takes a millisecond
_NOT_DECIDED = "Closure finds no fault, but it is not known to decide this calculus."


class Story(NamedTuple):
    """A conflict: the steps lead to a conclusion that the first link denies."""

    first: Link
    steps: list[Link]
    conclusion: str
    added: Collection[int] = ()  # steps that add to its sum, though it is a conflict without them


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def amount(value: float | None) -> str:
    return "none" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def title(result: Result) -> str:
    """The problem's name is left out where it is only that of its file."""
    if result.file is None:
        return result.name or "problem"
    is_file_name = result.file.replace("\\", "/").rpartition("/")[2].startswith(result.name)
    return result.file if is_file_name or result.name == "-" else f"{result.file} #{result.name}"


def node(network: Network, name: str) -> str:
    """A name that is itself a word needs no other."""
    mention = network.mentions.get(name)
    if not mention or mention.words in ("", name) or name.isalpha():
        return name
    date = f", {mention.value}" if mention.value not in ("", mention.words) else ""
    return f'"{mention.words}" ({name}{date})'


def label(network: Network, link: Link) -> str:
    """As written, and with its meaning where the label alone does not tell."""
    names = "|".join(link.relations) or "(nothing)"
    if not link.label:
        return names
    is_clear = not network.vocabulary or network.vocabulary.open or plain(link.label).endswith(plain(names))
    is_clear |= bool(network.vocabulary and link.label in network.vocabulary.only_read)
    is_clear |= bool(link.bound and link.relations == (link.bound.kind,))
    return link.label if is_clear else f"{link.label} [{names}]"


def statement(network: Network, link: Link) -> str:
    return link.worded(node(network, link.source), label(network, link), node(network, link.target))


def place(link: Link) -> str:
    """Where to find the link. An id that only counts links, or repeats the link, adds nothing to its line."""
    is_idle = link.id.rpartition(":")[2] == str(link.index + 1) or link.id.endswith(f" {link.target}")
    is_pooled = link.id.startswith(f"{link.origin}:")
    id = link.id.removeprefix(f"{link.origin}:")
    if id == DATE_LINK:
        return "by their dates"
    file = link.bound and link.bound.file
    parts = [file or link.origin, link.line and f"line {link.line}"]
    if link.bound and link.is_of_a_node and link.line:
        parts.append(link.bound.column)
    elif not link.line or not (is_idle or (is_pooled and id.isdecimal())):
        parts.append(f"link {id}")
    return ", ".join(str(part) for part in (*parts, "hard" * link.hard) if part)


class Storyteller:
    def __init__(self, result: CheckResult | RepairResult) -> None:
        self._network, self._sums = result.original, 0
        dropped = {one.index for one in result.repairs} if isinstance(result, RepairResult) else set()
        self._accountant = Accountant(result.original, dropped)

    def _as_sum(self, conflict: Sequence[Link]) -> Story:
        first, self._sums = conflict[0], self._sums + 1
        found = (
            self._accountant.sum_of([link.index for link in conflict]) if self._sums <= _MAX_SUMS else None
        )
        if found is None:
            return Story(first, list(conflict[1:]), "together these rule it out")
        steps = [self._network.link(index) for index in found.links if index != first.index]
        return Story(first, steps, sum_text(self._accountant.axis, found), found.added)

    def story(self, conflict: Sequence[Link]) -> Story:
        network, first, by_index = self._network, conflict[0], {link.index: link for link in conflict}
        if len(conflict) == 1:
            return Story(first, [], "this link cannot hold even on its own")
        if any(
            link.bound or network.needs.get(link.index, Needs.EXTENT) != Needs.EXTENT for link in conflict
        ):
            return self._as_sum(conflict)
        steps, implied = chain(network, [link.index for link in conflict])
        conclusion = f"so it cannot be {first.label or label(network, first)}"
        if implied is not None and implied.bit_count() == 1:
            (name,) = network.calculus.names(implied)
            conclusion = (
                f"that makes {node(network, first.source)} {name} {node(network, first.target)}, {conclusion}"
            )
        return Story(first, [by_index[index] for index in steps], conclusion)


def conflict_stories(result: CheckResult | RepairResult) -> list[Story]:
    """Each conflict as the links that lead up to its last one."""
    teller = Storyteller(result)
    return [teller.story(conflict[::-1]) for conflict in result.conflicts]


def change(network: Network, repair: Repair) -> str:
    if repair.edit == "removed":
        return f"removed (now {repair.now})"
    if repair.new_bound:
        return moved_text(repair)
    if repair.is_of_a_node:
        return "cannot hold, as this is no instant"
    if repair.edit == "vague":
        return f"made vague: {repair.written} (now {repair.now})"
    if (new := repair.written or repair.new_label) is None:
        return f"becomes {repair.now}, for which the file has no label"
    is_clear = plain(new).endswith(plain(repair.now))
    return f"becomes {new}" + f" [{repair.now}]" * (not is_clear)


def relabelled(network: Network, pair: Labelled) -> str:
    old, new = (f"{option.label} ({option.probability:.3g})" for option in (pair.likeliest, pair.chosen))
    return f"{node(network, pair.source)} {old} {node(network, pair.target)} becomes {new}"


def listed_repairs(result: RepairResult) -> list[Repair]:
    """Without the links that stand for probabilities, which are shown by pair."""
    guessed = {index for guess in result.original.guesses for index in guess.links}
    return [repair for repair in result.repairs if repair.index not in guessed]


def overruled(result: RepairResult) -> list[tuple[Labelled, Repair]]:
    """The pairs that lose their likeliest label, each with the repair that says why."""
    by_index = {repair.index: repair for repair in result.repairs}
    pairs = zip(result.labelling or (), result.original.guesses)
    return [(pair, by_index[guess.links.start]) for pair, guess in pairs if guess.links.start in by_index]


def headline(result: Result) -> str:
    facts = []
    if isinstance(result, RepairResult) and result.solution is not None:
        changes = len(listed_repairs(result)) + len(overruled(result))
        facts.append(counted(changes, "repair") if changes else "nothing to repair")
    if isinstance(result, Optimum) and result.status != Status.INFEASIBLE:
        facts.append(f"cost {amount(result.cost)}")
        if result.cost != result.bound:
            facts.append(f"{'upper' if result.maximised else 'lower'} bound {amount(result.bound)}")
    if isinstance(result, CheckResult) and result.conflicts:
        facts.append(counted(len(result.conflicts), "conflict"))
    return ", ".join([str(result.status), *facts]) + f" ({result.seconds:.2f} s)"


def cautions(result: Result) -> Iterator[str]:
    """Whatever the result does not prove."""
    if result.interrupted:
        yield "Interrupted: this is the best answer so far."
    elif result.status == Status.UNKNOWN:
        yield "The time limit came before an answer; raise it with -t."
    if result.status == Status.CLOSED and isinstance(result, RepairResult | CheckResult):
        yield _NOT_DECIDED
    if isinstance(result, RepairResult) and result.stretch:
        if result.dropped_cost:
            yield f"No move could save the links that were changed. They weigh {amount(result.dropped_cost)}."
        if result.tolerance:
            yield f"A strict order needs a bit more than that. These moves add {result.tolerance:.2g}."
    elif isinstance(result, Optimum) and result.tolerance:
        yield f"Costs were rounded: the best answer may beat the bound by up to {amount(result.tolerance)}."
    if isinstance(result, RepairResult):
        if result.solution is not None and result.cost != result.bound:
            yield "Not proven optimal: a cheaper repair may exist."
        if result.solution is not None and not (result.maximal or result.stretch):
            yield "Not checked to be maximal: some of these links might simply be kept."
        if result.status == Status.INFEASIBLE:
            yield "The hard links cannot all hold."
    if isinstance(result, RepairResult | CheckResult) and result.fits_working_days:
        yield "Everything holds if only Monday to Friday count: give --working-days."
    if isinstance(result, RepairResult | CheckResult) and result.conflicts and not result.minimal:
        yield "This conflict may not be minimal; `unknot check --conflicts 1` spends the time limit on that."
