"""People, turns, lessons and sessions, as the status gives them."""

from dataclasses import asdict
from typing import Literal, cast

from appliance.game.host import Host
from appliance.ipc.status import (
    CircleStatus,
    LessonOffer,
    LessonStatus,
    LessonSummary,
    SessionStatus,
    Status,
    StepStatus,
    TurnStatus,
)
from appliance.model.lessons import Lesson, Session, length_of
from appliance.model.scene import Circle, group_name
from appliance.site.lessons import LessonPlan


def people_status(host: Host) -> Status:
    helped = {number for number, one in host.attendance.in_view.items() if one.has_help}

    def shown(
        one: Circle, part: Literal["player", "waiting", "helper", "spectator"]
    ) -> CircleStatus:
        return {
            "id": one.id,
            "x": round(one.x, 2),
            "y": round(one.y, 2),
            "radius": round(one.radius, 2),
            "role": one.role,
            "team": one.team,
            "look": one.look,
            "part": part,
            "has_help": one.id in helped,
        }

    others = [
        shown(one, "waiting" if one.helps is None else "helper") for one in host.scene.bystanders
    ]
    return {
        "circles": [shown(one, "player") for one in host.scene.circles],
        "bystanders": others + [shown(one, "spectator") for one in host.spectators],
    }


def turn_status(host: Host) -> TurnStatus | None:
    if not (turn := host.scene.turn):
        return None
    return {
        "group": group_name(turn.group),
        "next_group": group_name(turn.next_group),
        "is_beginning": turn.is_beginning,
        "seconds_left": round(max(host.turn_left or 0, 0), 1),
    }


def lesson_offer(plan: LessonPlan) -> LessonOffer:
    steps = [cast(StepStatus, asdict(step)) for step in plan.steps]
    return {"name": plan.name, "seconds": length_of(plan.steps), "steps": steps}


def lesson_status(lesson: Lesson) -> LessonStatus:
    return {
        "name": lesson.name,
        "state": lesson.state,
        "step": lesson.index + 1,
        "steps": len(lesson.steps),
        "mode": lesson.step.mode,
        "next_mode": lesson.next_mode,
        "step_seconds_left": round(lesson.step_left, 1),
        "seconds_left": round(lesson.seconds_left, 1),
    }


def lesson_summary(lesson: Lesson) -> LessonSummary:
    return {
        "name": lesson.name,
        "is_complete": lesson.is_complete,
        "minutes_played": round(lesson.seconds_played / 60, 1),
        "metres_run": round(lesson.metres_run),
    }


def session_status(session: Session) -> SessionStatus:
    return {"seconds": session.seconds, "seconds_left": round(session.left, 1)}
