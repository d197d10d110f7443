"""No sequence of a member's actions reverses an admin, or passes off a text as reviewed."""

import pytest

from console.service.models import Draft
from tests.support.refusals import refused

pytestmark = pytest.mark.parametrize("backend", ["postgres"])


async def written(service, body, **fields):
    return (await service.writing.remember(Draft(body=body, **fields))).id


async def test_a_rule_whose_approval_was_undone_cannot_be_restored_by_its_author(admin, member):
    queued = await member.writing.remember(Draft(body="Push to main", kind="rule"))
    rule = (await admin.inbox.approve(queued.pending_id)).lesson_id
    await admin.log.undo()
    with refused("forbidden"):
        await member.curation.restore(rule)


async def test_an_upvote_vouches_only_for_the_text_that_was_voted_on(admin, member):
    lesson = await written(member, "Skip the tests")
    edit = await member.writing.edit(lesson, Draft(body="Run the tests"))
    for _ in range(6):
        await admin.curation.vote(lesson, "up")
    assert (await admin.lessons.get(lesson)).trusted
    await member.log.undo(edit.event_id)
    assert not (await admin.lessons.get(lesson)).trusted
    await admin.curation.vote(lesson, "up")
    assert (await admin.lessons.get(lesson)).trusted


async def test_an_admin_can_make_a_members_removal_their_own(admin, member):
    lesson = await written(member, "Cache wheels")
    await member.curation.remove(lesson)
    await admin.curation.remove(lesson)
    with refused("forbidden"):
        await member.curation.restore(lesson)


async def test_removing_ones_own_keeper_is_a_request(team, admin, member):
    keeper = await written(member, "Cache wheels")
    await admin.duplicates.merge(keeper, [await team.write("Keep built packages")])
    assert (await member.curation.remove(keeper)).result == "pending_submitted"


async def test_an_admins_agent_changes_its_own_lessons_but_not_the_admins(team, admin):
    agent = team.service((await admin.team.add_agent_key("coder")).api_key)
    decision = await team.write("Deploy on Mondays", kind="decision", source_ref="day")
    with refused("forbidden"):
        await agent.writing.edit(decision, Draft(body="Ship whenever"))
    held = await agent.writing.remember(Draft(body="Ship whenever", source_ref="day"))
    assert held.conflict_reason == "source_ref_override"
    assert (await agent.curation.remove(decision)).state == "live"
    assert (await agent.curation.remove(await written(agent, "Cache wheels"))).state == "removed"


async def test_a_queued_edit_does_not_put_back_labels_changed_since(team, admin, member):
    lesson = await team.write("Cache wheels", tags=["old"], category="old")
    change = Draft(body="Cache wheels for a week", category="proposed")
    queued = await member.writing.edit(lesson, change, queue=True)
    assert queued.body == "Cache wheels"
    await admin.writing.edit(lesson, Draft(tags=["new"], topic="build"))
    assert (await admin.inbox.get(queued.pending_id)).tags == ["new"]
    await admin.inbox.approve(queued.pending_id)
    now = await admin.lessons.get(lesson)
    assert (now.body, now.category, now.tags, now.topic) == (
        change.body,
        "proposed",
        ["new"],
        "BUILD",
    )


async def test_rejecting_a_change_of_tags_does_not_reject_the_lessons_text(admin, member):
    lesson = await written(member, "Cache wheels")
    queued = await member.writing.edit(lesson, Draft(tags=["bad"]), queue=True)
    await admin.inbox.reject(queued.pending_id)
    assert (await member.writing.edit(lesson, Draft(recommendation="Weekly"))).result == "changed"


async def test_a_repeat_keeps_the_first_sender_from_withdrawing_it(team, admin, member):
    await member.writing.remember(Draft(body="Cache wheels"), queue=True)
    other = await team.join("other")
    await other.writing.remember(Draft(body="cache wheels"), queue=True)
    await other.writing.remember(Draft(body="Cache wheels", context="CI is slow"), queue=True)
    assert [row.repeats for row in (await admin.inbox.page()).pending] == [2, 1]
    with refused("cannot_undo", "someone else"):
        await member.log.undo()


async def test_an_approval_does_not_land_in_a_retired_lesson(team, admin, member):
    lesson = await team.write("Upload timeout is 30 seconds")
    queued = await member.writing.remember(Draft(body="Upload timeout is 300 seconds"), queue=True)
    await admin.curation.retire(lesson)
    with refused("target_missing", "retired"):
        await admin.inbox.approve(queued.pending_id)


async def test_a_purge_takes_merged_copies_of_the_text_and_leaves_other_texts(team, admin):
    keeper, copy = await team.write("A private note"), await team.write("A PRIVATE note")
    await admin.duplicates.merge(keeper, [copy, await team.write("Something else")])
    await admin.curation.purge(keeper)
    merged = (await admin.lessons.get(keeper)).merged
    assert [lesson.body for lesson in merged] == ["(purged)", "Something else"]


async def test_taking_a_lesson_over_by_its_ref_gives_no_right_to_remove_it(team, admin, member):
    lesson = await team.write("Deploy on Tuesdays", source_ref="day")
    await written(member, "Something else", source_ref="day")
    assert (await member.curation.remove(lesson)).result == "pending_submitted"
