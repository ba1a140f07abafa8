"""OWL-Time's instants, dates and durations, GeoSPARQL's other relations, and every syntax."""

import random
from pathlib import Path

import pyoxigraph
import pytest

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.rdf.syntax import SYNTAXES
from unknot.formats.reading import read_document
from unknot.formats.repaired import repaired_files
from unknot.formats.source import Source
from unknot.report.qualitative import describe_repair

HEAD = """@prefix : <http://example.org/> . @prefix t: <http://www.w3.org/2006/time#> .
@prefix x: <http://www.w3.org/2001/XMLSchema#> . @prefix g: <http://www.opengis.net/ont/geosparql#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix s: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SPAN = ':a t:hasBeginning [ t:inXSDDateTimeStamp "2020-02-01T00:00:00Z" ] ; '
SPAN += 't:hasEnd [ t:inXSDDateTimeStamp "{}" ]'


def read(text, name="a.ttl"):
    return read_document(
        Source(name, (HEAD + text).encode() if isinstance(text, str) else text), ReadOptions()
    )


def holds(text, name="a.ttl"):
    return all(unknot.check(network).status == "consistent" for network in read(text, name).problems)


def written(document, name, drop=False):
    results = list(map(unknot.repair, document.problems))
    data = repaired_files(document, results, Path(name), ReadOptions(), drop)[Path(name)]
    assert all(map(describe_repair, results))
    return data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":a t:hasEnd :p ; t:intervalMeets :b . :b t:hasBeginning :p", True),
        (":a t:hasEnd :p ; t:intervalBefore :b . :b t:hasBeginning :p", False),
        (":a t:hasBeginning :p ; t:hasEnd :p", True),
        (":a a t:ProperInterval ; t:hasBeginning :p ; t:hasEnd :p", False),
        (":a t:hasBeginning :p ; t:hasEnd :p ; t:intervalEquals :a", False),
        (":a a t:Instant ; t:intervalBefore :b", False),
        (":a a t:Instant, t:ProperInterval", False),
        (":a t:inside :p ; t:hasEnd :p", False),
        (":a t:hasInside :p ; t:hasEnd :p", True),
        (":a t:hasInside :b ; t:equals :b", False),
        (":a t:intervalMeets :b ; t:hasInside :p . :b t:hasInside :p", True),
        (":a t:intervalMeets :b ; t:disjoint :b", False),
        (":a t:notDisjoint :b ; t:after :b", False),
        (":a t:before :b . :c owl:sameAs :a, :b", False),
        (':p t:inXSDgYear "2020"^^x:gYear ; t:inXSDDate "2020-12-31"^^x:date', True),
        (':p t:inXSDgYearMonth "2020-02"^^x:gYearMonth ; t:inXSDDate "2020-03-02"^^x:date', False),
        (':p t:inXSDgYear "-0800" ; t:after [ t:inXSDgYear "-0799" ]', False),
        (
            ':p t:inXSDDateTime "2020-01-01T24:00:00" ; t:before [ t:inXSDDateTime "2020-01-02T00:00:00" ]',
            False,
        ),
        (':p t:inXSDDateTimeStamp "2020-01-01T11:00:00.01+11:00", "2020-01-01T00:00:00.010Z"', True),
        (':p t:inXSDDateTimeStamp "2020-01-01T11:00:00.01+11:00", "2020-01-01T00:00:00.02Z"', False),
        (
            ':q t:inXSDDate "2020-01-01Z" . '
            ':p t:inXSDDateTimeStamp "2020-01-01T23:00:00-05:00" ; t:inXSDDate "2020-01-01"',
            True,
        ),
        (SPAN.format("2020-03-01T00:00:00Z") + ' ; t:hasXSDDuration "P1M"^^x:duration', True),
        (SPAN.format("2020-03-05T00:00:00Z") + ' ; t:hasXSDDuration "P1M"^^x:duration', False),
        (
            SPAN.format("2020-02-02T12:00:00Z")
            + " ; t:hasDuration [ t:numericDuration 1.5 ; t:unitType t:unitDay ]",
            True,
        ),
        (
            SPAN.format("2020-02-02T12:00:00Z") + " ; t:hasDurationDescription [ t:days 1 ; t:hours 11 ]",
            False,
        ),
        (":p s:subPropertyOf :q . :q s:subPropertyOf t:before . :a :p :b . :b t:before :a", False),
        (":a :follows :b ; t:intervalBefore :b . t:intervalBefore owl:inverseOf :follows", False),
        (":p :opens :a . :a t:after :p . :opens owl:inverseOf [ s:subPropertyOf t:hasBeginning ]", False),
        (":Moment s:subClassOf t:Instant . :a a :Moment ; t:intervalDuring :b", False),
        (":a g:sfWithin :b . :b g:sfWithin :a", True),
        (":a g:ehInside :b . :b g:sfWithin :a", False),
        (":a g:sfIntersects :b ; g:ehDisjoint :b", False),
        (":a g:sfTouches :b ; owl:sameAs :b", False),
    ],
)
def test_what_statements_mean(text, expected):
    document = read(text + " .")
    assert not document.warnings and holds(text + " .") == expected


def test_points_and_lines_are_named_and_left_out():
    text = """:p g:hasGeometry [ g:asWKT "<urn:x:crs> Point(1 2)" ] ; g:sfTouches :a ; g:sfWithin :a .
        :a g:sfWithin :b . :road g:sfCrosses :a ."""
    document = read(text)
    assert [str(link) for link in document.problems[0].links] == ["a TPP|NTPP|EQ b"]
    assert "2 relations of points or lines" in document.warnings[0] and "sfCrosses" in "".join(
        document.warnings
    )


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (":a a t:Instant ; t:intervalBefore :b .", "intervalBefore", "before"),
        (":a g:ehInside :b . :b g:sfContains :c ; g:sfDisjoint :a . :a g:rcc8ntpp :b .",
         "sfDisjoint", "sfContains"),
        (":p owl:inverseOf t:before . :a :p :b ; t:before :b . :b t:after :a .", ":a :p", ":a t:before"),
        (
            ':p t:inXSDgYear "2020"^^x:gYear ; t:before :q, :r . '
            ':q t:inXSDDate "1990-06-01" . :r t:inXSDDate "1990-07-01" .',
            '"2020"', '"1990"',
        ),
        (
            ':a t:hasXSDDuration "P9D", "PT36H" ; t:hasDuration [ t:hours 36 ] .', '"P9D"', '"P1DT43200S"',
        ),
        (':a t:hasXSDDuration "P1D", "PT24H" ; t:hasDuration [ t:days 2 ] ; a :X .',
         "t:hasDuration [ t:days 2 ] ;", ""),
    ],
)  # fmt: skip
def test_turtle_is_edited_in_place(text, old, new):
    assert written(read(text), "b.ttl").decode() == HEAD + text.replace(old, new)


def random_graph(rng):
    nodes, lines = [":a", ":b", ":c", ":p", ":q", "_:r"], [":p a t:Instant .", ":a a t:ProperInterval ."]
    relations = (
        "intervalBefore intervalMeets intervalDuring before after inside hasBeginning hasEnd equals hasInside"
    )
    for _ in range(rng.randint(3, 9)):
        day = f'"2020-01-{rng.randint(10, 20)}"^^x:date'
        said = [f"t:{rng.choice(relations.split())} {rng.choice(nodes)}"] * 4 + [
            f"t:inXSDDate {day}", f't:hasXSDDuration "P{rng.randint(0, 5)}D"^^x:duration',
            f"t:{rng.choice(['hasEnd', 'hasBeginning'])} [ t:inXSDDate {day} ]",
            f"owl:sameAs {rng.choice(nodes)}",
        ]  # fmt: skip
        lines.append(f"{rng.choice(nodes)} {' ; '.join(rng.sample(said, rng.randint(1, 2)))} .")
    return "\n".join(lines)


@pytest.mark.parametrize("suffix", SYNTAXES)
def test_every_syntax_gives_the_same_repair_and_an_update(suffix):
    for seed in range(40):
        text = random_graph(random.Random(seed))
        quads = list(pyoxigraph.parse(HEAD + text, pyoxigraph.RdfFormat.TURTLE))
        if SYNTAXES[suffix].supports_datasets and suffix != ".n3":
            quads = [pyoxigraph.Quad(*quad.triple, pyoxigraph.NamedNode("urn:x:graph")) for quad in quads]
        data = text if suffix == ".ttl" else pyoxigraph.serialize(quads, format=SYNTAXES[suffix])
        document = read(data, "a" + suffix)
        assert (
            unknot.repair(document.problems[0]).cost == unknot.repair(read(text).problems[0]).cost is not None
        )
        for drop in (False, True):
            assert holds(written(document, "b" + suffix, drop), "b" + suffix), seed
            store = pyoxigraph.Store()
            store.extend(quads)
            store.update(written(document, "b.ru", drop).decode())
            assert holds(store.dump(format=pyoxigraph.RdfFormat.N_QUADS), "b.nq"), seed


def test_merged_files_share_names_but_no_blank_node():
    one, other = (
        read(f":{x} t:hasEnd [ t:inXSDgYear '{year}' ] ; t:before [ t:inXSDgYear '{year}' ] .")
        for x, year in (("a", 1000), ("b", 2000))
    )
    links = read(":a t:intervalBefore :b .")
    networks = [document.problems[0] for document in (one, other, links)]
    assert unknot.check(unknot.merge(networks, names=["1", "2", "3"])).status == "consistent"
    networks[2] = read(":a a t:Instant ; t:after :b .").problems[0]
    assert unknot.check(unknot.merge(networks, names=["1", "2", "3"])).status == "inconsistent"


def test_xml_may_declare_its_encoding_and_entities():
    text = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [<!ENTITY t "http://www.w3.org/2006/time#">]>
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:t="&t;">
        <r:Description r:about="urn:x/é"><t:before r:resource="urn:x/b"/></r:Description></r:RDF>"""
    assert [link.id for link in read(text.encode("latin-1"), "a.xml").problems[0].links] == ["é before b"]


ENTITIES = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 9}">' for k in range(9))
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</rdf:RDF>'


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.ttl", '\n:p t:inXSDDate "01/02/2020" .', r"a\.ttl:5: inXSDDate needs a value such as"),
        ("a.ttl", ':p t:hasXSDDuration "three days" .', r"a\.ttl:4: hasXSDDuration needs a value"),
        ("a.ttl", ':a t:hasEnd "2020" .', r"a\.ttl:4: hasEnd must lead to a resource"),
        ("a.jsonld", b'{"@context": "https://example.invalid/c", "@id": "a"}', "nothing is fetched"),
        ("a.jsonld", b'{"a":' * 5000, "the limit is 200 levels"),
        (
            "a.rdf",
            f'<!DOCTYPE r [<!ENTITY e0 "aaaaaaaaa">{ENTITIES}]>{XML}'.encode(),
            "an entity must stand for",
        ),
        (
            "a.owl",
            b'<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:x"/>',
            "this is OWL/XML",
        ),
        ("a.rdf", XML.format("<rdf:Description><rdf:value>" * 100_000).encode(), r"a\.rdf"),
        ("a.owl", XML.format("<a").encode(), "not valid RDF/XML"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_rdf_is_refused(name, data, message):
    with pytest.raises(unknot.InputError, match=message):
        read(data, name)
