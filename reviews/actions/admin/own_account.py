from django.contrib.auth.models import User

from reviews.models import Account


def set_time_zone(user: User, zone: str) -> None:
    Account.objects.update_or_create(user=user, defaults={"time_zone": zone})
