"""Posts from X: API v1.1 and v2, twarc, and an account's archive. `text` becomes the full text."""

import re

from tweetsift.files.cells import as_glimpse
from tweetsift.files.tools.entry import Entry, Record, objects, part

_ENVELOPE = {"data", "includes", "meta", "errors", "matching_rules", "__twarc"}
_SEARCH = {"statuses", "search_metadata"}
_FAILURE = {"title", "detail", "type", "status"}
# A v1.1 stream mixes these with its posts.
_NOTICES = {
    "delete",
    "limit",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "disconnect",
    "warning",
}
_POST_MARKS = {"id_str", "extended_tweet", "retweeted_status", "note_tweet", "referenced_tweets"}
_REPOST_PREFIX = re.compile(r"RT @\w+: ")


def adapt(record: Record) -> list[Entry] | None:
    posts = _posts(record)
    if posts is None:
        return None
    return [Entry(post) for post in posts] or [Entry({}, "not a post")]


def _posts(record: Record) -> list[Record] | None:
    if _is_post(record):
        return [_completed(record, {})]
    if _is_post(tweet := part(record, "tweet")):
        tweet = _completed(tweet, {})
        return [tweet if len(record) == 1 else record | {"tweet": tweet}]
    if "tweetId" in (like := part(record, "like")):
        return [{"id": like["tweetId"], "text": like.get("fullText")}]
    if "noteTweetId" in (note := part(record, "noteTweet")):
        return [{"id": note["noteTweetId"], "text": part(note, "core").get("text")}]
    if record.keys() >= _SEARCH:
        return [_completed(post, {}) for post in objects(record["statuses"])]
    if "data" in record:
        return _page(record)
    keys = record.keys()
    return [] if keys <= _ENVELOPE or keys <= _NOTICES or keys == _FAILURE else None


def _is_post(record: Record) -> bool:
    return not _POST_MARKS.isdisjoint(record) and ("text" in record or "full_text" in record)


def _page(record: Record) -> list[Record] | None:
    """A v2 response has one post or a list of them, with their authors and sources set apart."""
    data = record["data"]
    posts = objects(data if isinstance(data, list) else [data])
    if data != [] and not (posts and posts[0].keys() >= {"id", "text"}):
        return None
    users, sources = (_by_id(part(record, "includes").get(kind)) for kind in ("users", "tweets"))
    added = {name: value for name, value in record.items() if name not in _ENVELOPE}
    if "matching_rules" in record:
        added["matching_rules"] = [rule.get("tag") for rule in objects(record["matching_rules"])]
    rows = [added | _completed(post, sources) for post in posts]
    for row in rows:
        if author := users.get(as_glimpse(row.get("author_id"))):
            row["author"] = author
    return rows


def _by_id(items: object) -> dict[str, Record]:
    return {as_glimpse(item.get("id")): item for item in objects(items)}


def _completed(post: Record, sources: dict[str, Record]) -> Record:
    text = _full_text(post)
    # A repost's own text is cut short. The post that it repeats has all of it.
    original = _full_text(_reposted(post, sources))
    if original and (prefix := _REPOST_PREFIX.match(text)):
        text = prefix[0] + original
    completed = post | {"text": text} | ({"full_text": text} if "full_text" in post else {})
    # A program that held `id` as a float has rounded it.
    return completed | ({"id": post["id_str"]} if post.get("id_str") else {})


def _full_text(post: Record) -> str:
    return as_glimpse(
        part(post, "note_tweet").get("text")
        or part(post, "extended_tweet").get("full_text")
        or post.get("full_text")
        or post.get("text")
    )


def _reposted(post: Record, sources: dict[str, Record]) -> Record:
    for reference in objects(post.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            # `twarc2 flatten` puts the source in the reference itself.
            return sources.get(as_glimpse(reference.get("id")), reference)
    return part(post, "retweeted_status")
