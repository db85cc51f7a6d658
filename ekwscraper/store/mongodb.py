"""The shared back end. Besides its own tables it keeps a plain collection per source."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pymongo import ASCENDING, DESCENDING, DeleteOne, MongoClient, ReplaceOne, WriteConcern
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import ConfigurationError, DuplicateKeyError, PyMongoError

from ekwscraper.errors import StoreError, UserError
from ekwscraper.reading.outcome import Fields
from ekwscraper.store.backend import Backend

Document = dict[str, Any]


class MongoDb(Backend):
    def __init__(self, uri: str, named_by: str) -> None:
        super().__init__()
        self._named_by = named_by
        # A source's name has no dot, so its mirror cannot collide with these tables.
        self._prefix, self._indexed = "store.", set[str]()
        defaults = {"serverSelectionTimeoutMS": 10_000, "socketTimeoutMS": 60_000}
        options: Document = {k: v for k, v in defaults.items() if k.lower() not in uri.lower()}
        try:
            self._client: MongoClient[Document] = MongoClient(uri, **options)
            self._db = self._client.get_default_database("ekwscraper")
        except (ConfigurationError, ValueError) as error:
            # The driver's own message can quote the password.
            raise UserError(
                f"{named_by} is no valid MongoDB URI ({type(error).__name__}). "
                "Write mongodb://USER:PASSWORD@HOST:PORT/DATABASE, percent-encoding the password."
            ) from None

    @contextmanager
    def _database(self) -> Iterator[Database[Document]]:
        try:
            yield self._db
        except PyMongoError as error:
            cause = str(error).partition(" (configured timeouts")[0].partition(", full error")[0]
            raise StoreError(
                f"The MongoDB in {self._named_by} cannot be used: {cause}. "
                "When it is back, run the same command again."
            ) from error

    @contextmanager
    def _collection(self, name: str, *unique: str) -> Iterator[Collection[Document]]:
        with self._database() as db:
            if name not in self._indexed:
                db[name].create_index([(field, ASCENDING) for field in unique], unique=True)
                self._indexed.add(name)
            yield db[name]

    @contextmanager
    def _table(self, table: str) -> Iterator[Collection[Document]]:
        with self._collection(self._prefix + table, "part", "key") as rows:
            yield rows

    @contextmanager
    def _writing(self, table: str) -> Iterator[Collection[Document]]:
        with self._table(table) as rows:
            self._pass_fences(table)
            yield rows

    def get(self, table: str, part: str, keys: Sequence[str]) -> dict[str, bytes]:
        with self._table(table) as rows:
            return {row["key"]: row["value"] for row in rows.find(_among(part, keys))}

    def keys(self, table: str, part: str, among: Sequence[str] | None = None) -> list[str]:
        with self._table(table) as rows:
            return sorted(
                row["key"] for row in rows.find(_among(part, among), {"key": 1, "_id": 0})
            )

    def between(
        self, table: str, part: str, low: str, high: str, limit: int, reverse: bool
    ) -> list[tuple[str, bytes]]:
        with self._table(table) as rows:
            found = rows.find({"part": part, "key": {"$gte": low, "$lt": high}})
            found = found.sort("key", DESCENDING if reverse else ASCENDING).limit(limit)
            return [(row["key"], row["value"]) for row in found]

    def put(self, table: str, part: str, rows: Mapping[str, bytes]) -> None:
        upserts = [
            ReplaceOne({"part": part, "key": key}, {"part": part, "key": key, "value": value}, True)
            for key, value in rows.items()
        ]
        if upserts:
            with self._writing(table) as collection:
                collection.bulk_write(upserts, ordered=False)

    def swap(self, table: str, part: str, key: str, old: bytes | None, new: bytes) -> bool:
        row: Document = {"part": part, "key": key}
        with self._writing(table) as rows:
            if old is not None:
                done = rows.update_one(row | {"value": old}, {"$set": {"value": new}})
                return done.matched_count == 1
            try:
                rows.insert_one(row | {"value": new})
            except DuplicateKeyError:
                return False
            return True

    def delete(self, table: str, part: str, keys: Sequence[str] | None) -> None:
        with self._writing(table) as rows:
            rows.delete_many(_among(part, keys))

    def parts(self, table: str) -> list[str]:
        with self._table(table) as rows:
            return sorted(rows.distinct("part"))

    def tables(self) -> list[str]:
        with self._database() as db:
            names = [name for name in db.list_collection_names() if name.startswith(self._prefix)]
        return sorted({name.removeprefix(self._prefix) for name in names} - {"sync"})

    def mirrored(self, source: str) -> Iterator[Fields]:
        with self._database() as db:
            yield from db[source].find({}, {"_id": 0})

    def mirror(self, source: str, records: Mapping[str, Fields | None]) -> None:
        writes: list[ReplaceOne[Document] | DeleteOne] = [
            DeleteOne({"_meta.key": key})
            if record is None
            else ReplaceOne({"_meta.key": key}, record, upsert=True)
            for key, record in records.items()
        ]
        if writes:
            with self._collection(source, "_meta.key") as collection:
                collection.bulk_write(writes, ordered=False)

    def sync(self) -> None:
        # The journal is sequential, so one durable write makes all earlier ones durable.
        with self._collection(self._prefix + "sync", "key") as marks:
            durable = marks.with_options(write_concern=WriteConcern(w="majority", j=True))
            durable.update_one({"key": "sync"}, {"$inc": {"count": 1}}, upsert=True)

    def close(self) -> None:
        self._client.close()


def _among(part: str, keys: Sequence[str] | None) -> Document:
    return {"part": part} if keys is None else {"part": part, "key": {"$in": list(keys)}}
