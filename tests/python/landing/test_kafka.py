"""A topic lands once and whole, against librdkafka's mock cluster and a stand-in registry."""

import json
import struct
from datetime import date, datetime
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import message_factory

from assay.bronze.log import Log
from assay.landing.topics import cluster as client
from assay.schemas.protobuf.compiling import compile_texts
from support.kafka import MockCluster
from support.receivers import SECRET, free_port
from support.sandbox import column

pytestmark = pytest.mark.slow

COLUMNS = [column("id", "integer"), column("v", "integer")]
AVRO = {"type": "record", "name": "r", "fields": [{"name": n, "type": "int"} for n in ("id", "v")]}
CONTEXT = SerializationContext("t", MessageField.VALUE)
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


def feed(box, columns=COLUMNS, **keys):
    box.contract("f", columns, kafka={"topic": "t"}, **keys)


def in_avro(registry, schema=AVRO, context=CONTEXT, **settings):
    serializer = AvroSerializer(registry.client(), json.dumps(schema), conf=BY_TOPIC | settings)
    return lambda record: serializer(record, context)


def status(box):
    result = box.assay("status")
    return result.code, " ".join(result.output.split())


def test_each_message_lands_once_with_all_that_it_came_with(box, cluster):
    feed(box)
    cluster.send(
        {"id": 1, "v": 1},
        key=b"\xff",
        headers=[("h", b"1"), ("h", None)],
        timestamp=1000,
        partition=2,
    )
    cluster.send(b"{", b"", b"\xff", None, '{\n "id": 2,\n "v": 2\n}\n')
    box.build()
    cluster.send({"id": 3, "v": 3})
    box.build().build()
    assert box.silver("f") == [(1, 1), (2, 2), (3, 3)]
    assert [rule for *_, rule, _ in box.faults("f")] == ["malformed"] * 4
    assert "tombstone" in box.messages("f")[-1]
    kept = 'select "offset", epoch_ms(sent_at), key, value, headers from bronze._messages where partition = 2'
    headers = [{"name": "h", "value": b"1"}, {"name": "h", "value": None}]
    assert box.rows(kept) == [(0, 1000, b"\xff", b'{"id": 1, "v": 1}', headers)]
    assert len(box.statuses("f")) == 2


def test_what_is_sent_during_a_landing_waits_for_the_next(box, cluster, monkeypatch):
    feed(box)
    cluster.send({"id": 1})
    read = client.Cluster.read
    with monkeypatch.context() as patch:
        patch.setattr(
            client.Cluster, "read", lambda *given: cluster.send({"id": 2}) or read(*given)
        )
        assert box.build().silver("f", "id") == [(1,)]
    assert box.build().silver("f", "id") == [(1,), (2,)]


@pytest.mark.parametrize("at_first", [{"key": ["id"]}, {}, {"key": ["id"], "latest_by": "v"}])
def test_the_last_message_of_a_key_wins_across_partitions_and_is_no_tie(box, cluster, at_first):
    feed(box, **at_first)
    for partition, moment, id_, v in [
        (0, 30, 1, 3),
        (1, 10, 1, 1),
        (1, 40, 2, 1),
        (1, 20, 2, 2),
        (3, 20, 1, 2),
    ]:
        cluster.send(
            {"id": id_, "v": v}, partition=partition, timestamp=moment, headers=[("h", b"")]
        )
    feed(box.build(), key=["id"])
    assert box.build().silver("f") == [(1, 3), (2, 2)]
    assert "nothing to order" not in status(box)[1]


def test_framed_values_of_each_kind_land_and_rebuild_with_no_server(box, cluster, registry):
    feed(box)
    text = 'syntax = "proto3"; import "google/protobuf/wrappers.proto"; message A {} message B { message C { int32 id = 1; google.protobuf.Int32Value v = 2; } }'
    kind = compile_texts([("m.proto", text)]).descriptor().pool.FindMessageTypeByName("B.C")
    message = message_factory.GetMessageClass(kind)
    with_header = SerializationContext("t", MessageField.VALUE, [])
    by_guid = in_avro(
        registry, context=with_header, **{"schema.id.serializer": header_schema_id_serializer}
    )
    cluster.send(by_guid({"id": 4, "v": 4}), headers=with_header.headers)
    cluster.send(
        ProtobufSerializer(message, registry.client(), BY_TOPIC)(message(id=0, v={"value": 0}), CONTEXT),
        in_avro(registry)({"id": 1, "v": 1}),
        JSONSerializer('{"type": "object", "title": "j"}', registry.client(), conf=BY_TOPIC)({"id": 2, "v": 2}, CONTEXT),
        {"id": 3, "v": 3},
        in_avro(registry)({"id": 1, "v": 1})[:-1],
        in_avro(registry)({"id": 1, "v": 1}) + b"\0",
        b"\0\0\0\0\x63x",
    )  # fmt: skip
    expected = [(n, n) for n in range(5)]
    assert box.build().silver("f") == expected
    assert [text.split()[2] for text in box.messages("f")] == ["cannot", "has", "names"]

    registry.is_down = True
    box.env["ASSAY_REGISTRY_URL"] = "none"
    assert box.assay("reread", "f").code == 0
    assert box.build().silver("f") == expected
    cluster.send(b"\0" + struct.pack(">i", 1) + b"\x0a\x0a")
    assert box.build().silver("f") == [*expected, (5, 5)]
    assert box.rows("select count(*) from bronze._messages") == [(9,)]


def test_a_protobuf_field_with_the_wrong_wire_type_is_quarantined(box, cluster, registry):
    feed(box)
    schema = 'syntax = "proto3"; message M { int32 id = 1; int32 v = 2; }'
    registry.answer("POST", "/subjects/s/versions", {"schemaType": "PROTOBUF", "schema": schema})
    cluster.send(*(bytes.fromhex(f"00 00000001 00 {sent}") for sent in ("0801", "0802 120131")))
    assert box.build().silver("f") == [(1, 0)]
    assert [fault[1:3] for fault in box.faults("f")] == [(2, "type")]


def test_a_partition_waits_for_the_registry_and_the_others_go_on(box, cluster, registry):
    feed(box)
    cluster.send({"id": 1}, in_avro(registry)({"id": 2, "v": 2}), {"id": 3})
    cluster.send({"id": 4}, partition=1)
    registry.is_down = True
    assert (box.build().silver("f", "id"), box.faults("f")) == ([(1,), (4,)], [])
    code, text = status(box)
    assert (code, "waits in partition 0 from offset 1" in text, "ASSAY_REGISTRY_URL" in text) == (
        1,
        True,
        True,
    )
    registry.is_down = False
    assert box.build().silver("f", "id") == [(1,), (2,), (3,), (4,)]
    assert status(box)[0] == 0
    stored = [file.read_bytes() for file in box.project.warehouse.rglob("*") if file.is_file()]
    assert not any(SECRET.encode() in content for content in [text.encode(), *stored])


def test_messages_that_met_no_registry_are_decoded_again(box, cluster, registry, monkeypatch):
    feed(box)
    cluster.send(in_avro(registry)({"id": 1, "v": 1}))
    monkeypatch.delenv("ASSAY_REGISTRY_URL")
    assert "set ASSAY_REGISTRY_URL=none" in box.assay("land").output
    monkeypatch.setenv("ASSAY_REGISTRY_URL", "none")
    assert box.build().ledger("f") == {"landed": 1, "quarantined": 1}
    monkeypatch.setenv("ASSAY_REGISTRY_URL", registry.url)
    assert box.assay("reread", "f").code == 0
    assert box.build().ledger("f") == {"landed": 1, "current": 1}


def test_debezium_events_in_avro_with_a_tombstone(box, cluster, registry):
    def named(kind, name):
        return {"type": kind, "connect.name": f"io.debezium.{name}"}

    scaled = {
        "name": "S",
        "fields": [{"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}],
    }
    types = {
        "id": "int",
        "day": named("int", "time.Date"),
        "seen": named("long", "time.MicroTimestamp"),
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 3},
        "free": named("record", "data.VariableScaleDecimal") | scaled,
    }
    row = {
        "type": "record",
        "name": "Value",
        "fields": [{"name": n, "type": t} for n, t in types.items()],
    }
    source = {"type": "record", "name": "Source", "fields": [{"name": "lsn", "type": "long"}]}
    parts = {"before": ["null", row], "after": ["null", "Value"], "source": source, "op": "string"}
    write = in_avro(registry, {"type": "record", "name": "Envelope", "fields": [{"name": n, "type": t} for n, t in parts.items()]})  # fmt: skip
    values = {
        "day": 1,
        "seen": 1,
        "price": Decimal("1.250"),
        "free": {"scale": 2, "value": b"\x04\xe2"},
    }
    cluster.send(
        *(write({"before": None, "after": values | {"id": n}, "source": {"lsn": n}, "op": "c"}) for n in (1, 2)),
        write({"before": values | {"id": 1}, "after": None, "source": {"lsn": 3}, "op": "d"}),
        None,
    )  # fmt: skip
    columns = dict(
        zip(types, ["integer", "date", "timestamp", "numeric(6,3)", "numeric(6,2)"], strict=True)
    )
    feed(box, [column(*pair) for pair in columns.items()], delivery="cdc", key=["id"])
    seen = datetime.fromisoformat("1970-01-01 00:00:00.000001")
    assert box.build().silver("f") == [
        (2, date(1970, 1, 2), seen, Decimal("1.25"), Decimal("12.5"))
    ]
    assert box.faults("f") == []


def test_offsets_lost_to_retention_need_a_decision(box, cluster):
    feed(box, unknown_fields="allow")
    cluster.send({"id": 0})
    box.build()
    for n in range(1, 16):
        cluster.send({"id": n, "padding": "x" * 500_000})
    box.build().build()
    first = box.silver("f", "id")[1][0]
    code, text = status(box)
    assert (
        code,
        first > 1,
        f"the offsets 1 to {first - 1} of partition 0 left the topic t" in text,
    ) == (1, True, True)
    [gap] = [name for name, state in box.statuses("f") if state == "refused"]
    assert f"assay release f {gap}" in text
    box.decide("release", "f", gap).build()
    assert status(box)[0] == 0


@pytest.mark.parametrize(
    ("count", "sign"), [(1, "ends at offset 1"), (3, "another message"), (3, "another cluster")]
)
def test_a_topic_that_was_made_anew_waits_for_a_decision(box, cluster, monkeypatch, count, sign):
    if sign != "another cluster":
        extent = client.Cluster.extent
        monkeypatch.setattr(
            client.Cluster, "extent", lambda *given: extent(*given)._replace(cluster="one")
        )
    feed(box)
    cluster.send({"id": 1}, {"id": 2})
    box.build()
    other = MockCluster()
    other.send(*({"id": 10 + n} for n in range(count)))
    for servers, code in [(other.servers, 1), (cluster.servers, 0), (other.servers, 1)]:
        monkeypatch.setenv("ASSAY_KAFKA_BOOTSTRAP_SERVERS", servers)
        assert (len(box.build().silver("f")), status(box)[0]) == (2, code)
    assert sign in status(box)[1]
    box.decide("release", "f", box.statuses("f")[-1][0]).build().build()
    assert (len(box.silver("f")), status(box)[0]) == (2 + count, 0)


def test_a_broker_that_stops_half_way_keeps_what_was_read(box, cluster, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(client, "_BATCH", 1)
    monkeypatch.setenv("ASSAY_KAFKA_QUEUED_MIN_MESSAGES", "1")
    monkeypatch.setenv("ASSAY_KAFKA_MAX_PARTITION_FETCH_BYTES", "1")
    feed(box)
    for n in range(30):
        cluster.send({"id": n})
    as_table = client._as_table
    monkeypatch.setattr(
        client, "_as_table", lambda found: (found and cluster.stop()) or as_table(found)
    )
    count = len(box.build().silver("f"))
    assert (0 < count < 30, status(box)[0]) == (True, 1)
    assert Log(box.project.bronze).positions["f", "t"].offsets[0] == count


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"BOOTSTRAP_SERVERS": ""}, "ASSAY_KAFKA_BOOTSTRAP_SERVERS is not set"),
        ({"BOOTSTRAP_SERVERS": f"127.0.0.1:{free_port()}"}, "at ASSAY_KAFKA_BOOTSTRAP_SERVERS"),
        ({"SECURITY_PROTOCOL": SECRET}, "refuses ASSAY_KAFKA_SECURITY_PROTOCOL"),
        ({}, "The topic t cannot be read: UNKNOWN_TOPIC"),
    ],
    ids=["unset", "down", "invalid", "no topic"],
)
def test_a_topic_that_cannot_be_reached_stops_no_other_feed(
    box, cluster, monkeypatch, settings, named
):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 1)
    for name, value in settings.items():
        monkeypatch.setenv(f"ASSAY_KAFKA_{name}", value)
    feed(box)
    box.contract("g", COLUMNS)
    box.deliver("g", "1.csv", "id,v\n1,1\n")
    assert box.build().silver("g") == [(1, 1)]
    code, text = status(box)
    assert (code, named in text, SECRET in text) == (1, True, False)


def test_a_subject_becomes_a_feed_that_dbt_builds(empty, cluster, registry):
    cluster.send(in_avro(registry)({"id": 1, "v": 2}))
    arguments = [
        "import",
        "registry:t-value",
        "--feed",
        "f",
        "--topic",
        "t",
        "--team",
        "a",
        "--email",
        "a@example.com",
    ]
    assert empty.assay(*arguments).code == 0
    assert "landed 1 message" in empty.build()
    assert empty.rows("select id, v from silver.f") == [(1, 2)]
    assert empty.assay("import", "registry:t-value@1", "--feed", "f", "--check").code == 0
    assert empty.assay("check").code == 0
    empty.write("before.json", (empty.root / "target/manifest.json").read_text())
    empty.edit("models/bronze/f.yml", "topic: t", "topic: other")
    assert "feed-delivery-changed" in empty.assay("check", "--against", "before.json").output
    empty.edit("models/bronze/f.yml", "kafka:", "files: x\n              kafka:")
    assert "is for files, and this feed is a Kafka topic" in empty.dbt("build").output
