from dataclasses import dataclass
from datetime import date

from .calendar_math import add_months


@dataclass(frozen=True)
class Pause:
    since: date
    until: date


@dataclass(frozen=True)
class Subscription:
    started: date
    months: int = 1
    pauses: tuple = ()


def billing_dates(subscription):
    """Every date on which the subscription is billed, in order and without end."""
    day = subscription.started
    while True:
        pause = next((each for each in subscription.pauses if each.since <= day <= each.until), None)
        yield pause.until if pause else day
        day = add_months(day, subscription.months)


def next_billing_date(subscription, after):
    return next(day for day in billing_dates(subscription) if day > after)
