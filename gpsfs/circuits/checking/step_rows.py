"""The rows of a limit on a step response: its final value, overshoot, rise time or settling time.

The response is followed in steps that are short beside its fastest pole, and each turning point
is made a sample too. So between two samples it only rises or only falls.
"""

import math
from typing import Any

from gpsfs.circuits.checking.buffers import CheckingBuffers, Rows, outgrows
from gpsfs.circuits.checking.limits import TURNS
from gpsfs.circuits.checking.step_response import (
    StepValue,
    add_step_slopes,
    prepare_step,
    step_value,
)
from gpsfs.circuits.goals.goal import Measure
from gpsfs.jit.policy import helper, inlined

_RISE_START = 0.1 - 1  # as deviations from the final value
_RISE_END = 0.9 - 1

_TIME_STEP = 0.5  # over the magnitude of the fastest pole that still matters
_MOST_SAMPLES = 3000  # a response that rings for longer is judged by the bound on its deviation
# Most circuits in a search ring for long and by far too much. They are not followed to the end.
_MANY_SAMPLES = 100
_WILD_DEVIATION = 0.2
_LEAST_DEVIATION = 1e-5  # of the final value; what is left below this is not followed
_LOWER_TURNS = 0.3  # turning points get a row if they reach this share of the furthest
_MOST_START = 1e6  # a response that starts so far above its final value has, in effect, none
_MOST_NEWTON_STEPS = 20
_TIME_ACCURACY = 1e-5  # of a time step; the error after a Newton step is about its square


@helper
def fill_step_rows(buffers: CheckingBuffers, limit: Any, bound: float, rows: Rows) -> bool:
    """False if the response does not settle on a value that its other results can be a share of."""
    if not prepare_step(buffers, limit, len(rows.slopes) > 0):
        return False
    if limit.measure == Measure.FINAL:
        _fill_final_row(buffers, limit, bound, rows)
        return True
    if buffers.known[0].final_value == 0:  # as at an output that is cut off
        return False
    if not step_value(buffers, 0.0).bound < _MOST_START:
        return False
    if outgrows(buffers, limit, 0.5):  # so it starts with an impulse
        return False

    if limit.measure == Measure.RISE:
        return _fill_rise_row(buffers, limit, bound, rows)
    if limit.measure == Measure.OVERSHOOT:
        _fill_turn_rows(buffers, limit, 0.0, bound, rows)
    elif limit.is_aim:
        return _fill_settling_row(buffers, limit, rows)
    else:  # the settling time jumps as values change, whereas the deviation after it does not
        _fill_turn_rows(buffers, limit, bound, limit.tolerance, rows)
    return True


@inlined
def _fill_final_row(buffers: CheckingBuffers, limit: Any, bound: float, rows: Rows) -> None:
    scale = limit.sign / limit.unit
    rows.violations[limit.first_row] = scale * (buffers.known[0].final_value - bound)
    if len(rows.slopes) > 0:
        for column in range(buffers.system.equations.counts[0].columns):
            rows.slopes[limit.first_row, column] = scale * buffers.step.final_slopes[column]


@helper
def _fill_rise_row(buffers: CheckingBuffers, limit: Any, bound: float, rows: Rows) -> bool:
    """The time from first reaching 10% to reaching 90% for good.

    A response may ring back by twice as much as it has overshot. If it falls further, it has not
    risen yet. Otherwise a spike that dies away at once would count as the fastest of all rises.
    """
    after = step_value(buffers, 0.0)
    start = after
    end = after
    has_risen = after.deviation >= _RISE_END
    overshoot = max(after.deviation, 0.0)
    samples = 0
    while not has_risen or after.bound > max(-_RISE_END, 2 * overshoot):
        before = after
        after = _next_sample(buffers, before)
        if start.deviation < _RISE_START <= after.deviation and start.time == 0:
            start = _refine(buffers, before, after, _RISE_START, False)
        if not has_risen and after.deviation >= _RISE_END:
            end = _refine(buffers, before, after, _RISE_END, False)
            has_risen = True
        overshoot = max(overshoot, after.deviation)
        if after.deviation < min(_RISE_END, -2 * overshoot):
            has_risen = False
        samples += 1
        if samples > _MOST_SAMPLES or (samples > _MANY_SAMPLES and overshoot > _WILD_DEVIATION):
            break

    scale = limit.sign / limit.unit
    rows.violations[limit.first_row] = scale * (end.time - start.time - bound)
    if start.time > 0:  # or else it jumps past the level at once
        _add_time_slopes(buffers, start, -scale, limit.first_row, rows)
    if end.time > 0:
        _add_time_slopes(buffers, end, scale, limit.first_row, rows)
    return has_risen or overshoot > 0


@helper
def _fill_settling_row(buffers: CheckingBuffers, limit: Any, rows: Rows) -> bool:
    after = step_value(buffers, 0.0)
    last_outside = after
    first_inside = after
    for _sample in range(_MOST_SAMPLES):
        if after.bound < limit.tolerance:
            break
        before = after
        after = _next_sample(buffers, before)
        if abs(before.deviation) > limit.tolerance:
            last_outside = before
            first_inside = after

    rows.violations[limit.first_row] = 0.0
    if first_inside.time > 0:
        level = math.copysign(limit.tolerance, last_outside.deviation)
        crossing = _refine(buffers, last_outside, first_inside, level, False)
        rows.violations[limit.first_row] = crossing.time / limit.unit
        _add_time_slopes(buffers, crossing, 1 / limit.unit, limit.first_row, rows)
    return bool(after.bound < limit.tolerance)


@inlined
def _add_time_slopes(
    buffers: CheckingBuffers, crossing: StepValue, factor: float, row: int, rows: Rows
) -> None:
    """The time at which a level is crossed moves by -(the deviation's slope) / rate."""
    if len(rows.slopes) > 0:
        add_step_slopes(buffers, crossing, -factor / crossing.rate, rows.slopes[row])


@helper
def _fill_turn_rows(
    buffers: CheckingBuffers, limit: Any, start: float, allowed: float, rows: Rows
) -> None:
    """Rows for the deviation at `start`, and at the turning points after it that go furthest."""
    is_two_sided = limit.measure == Measure.SETTLING
    reaches = rows.violations[limit.first_row : limit.first_row + TURNS + 1]
    times = buffers.step.turn_times
    sample = step_value(buffers, start)
    reaches[TURNS] = abs(sample.deviation) if is_two_sided else max(sample.deviation, 0.0)
    times[TURNS] = start

    furthest = reaches[TURNS]
    is_wild = False
    for samples in range(_MOST_SAMPLES):
        is_wild = samples > _MANY_SAMPLES and furthest > max(_WILD_DEVIATION, allowed)
        worth_a_row = furthest if samples > _MANY_SAMPLES else _LOWER_TURNS * furthest
        if is_wild or not sample.bound > max(worth_a_row, _LEAST_DEVIATION):
            break
        sample = _next_sample(buffers, sample)
        reach = abs(sample.deviation) if is_two_sided else sample.deviation
        least = 0
        for turn in range(TURNS):
            if reaches[turn] < reaches[least]:
                least = turn
        is_outward = sample.curvature < 0 or is_two_sided
        if sample.rate == 0 and is_outward and reach > reaches[least]:
            reaches[least] = reach
            times[least] = sample.time
            furthest = max(furthest, reach)

    for turn in range(TURNS + 1):
        if reaches[turn] != -math.inf and reaches[turn] != 0 and len(rows.slopes) > 0:
            value = step_value(buffers, times[turn])
            sign = math.copysign(1.0, value.deviation) if is_two_sided else 1.0
            add_step_slopes(buffers, value, sign / limit.unit, rows.slopes[limit.first_row + turn])
    if not is_wild and sample.bound > max(furthest, _LEAST_DEVIATION):  # it still rings
        reaches[TURNS] = sample.bound
    for turn in range(TURNS + 1):
        reaches[turn] = (reaches[turn] - allowed) / limit.unit


@helper
def _next_sample(buffers: CheckingBuffers, last: StepValue) -> StepValue:
    """The response one step later, or at a turning point before that, which has a rate of 0."""
    sample = step_value(buffers, last.time + _TIME_STEP / last.speed)
    if not last.rate * sample.rate < 0:
        return sample
    turn = _refine(buffers, last, sample, 0.0, True)
    return StepValue(turn.time, turn.deviation, 0.0, turn.curvature, turn.bound, last.speed)


@helper
def _refine(
    buffers: CheckingBuffers, before: StepValue, after: StepValue, level: float, is_of_rate: bool
) -> StepValue:
    """Where the deviation, or its rate, passes a level between two samples; by Newton's method."""
    early = before.time
    late = after.time
    is_rising = (after.rate if is_of_rate else after.deviation) >= level
    accuracy = _TIME_ACCURACY * (late - early)
    value = after
    for _step in range(_MOST_NEWTON_STEPS):
        excess = (value.rate if is_of_rate else value.deviation) - level
        if (excess >= 0) == is_rising:
            late = value.time
        else:
            early = value.time
        time = value.time - excess / (value.curvature if is_of_rate else value.rate)
        if not early <= time <= late:
            time = (early + late) / 2
        is_done = abs(time - value.time) < accuracy
        value = step_value(buffers, time)
        if is_done:
            break
    return value
