"""Doing a write once, however often it is asked for."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from reviews.errors import Refusal
from reviews.models import FormDraft, FormReceipt, Receipt, Token

KEPT_FOR = timedelta(hours=24)
DRAFTS_KEPT_FOR = timedelta(days=30)


def earlier_receipt(token: Token, key: str, request: str) -> Receipt | None:
    receipt = token.receipts.filter(key=key).first()
    return receipt and _for_same_request(receipt, request)


def write_once(token: Token, key: str, request: str, write: Callable[[], tuple[str, str]]) -> Receipt:
    """`write` gives the answer and its location. It commits together with the receipt, or neither does.

    A second request with the key waits on the unique index until the first has ended.
    """
    with transaction.atomic():
        receipt, is_new = Receipt.objects.get_or_create(token=token, key=key, defaults={"request": request})
        if is_new:
            receipt.answer, receipt.location = write()
            receipt.save(update_fields=["answer", "location"])
    return _for_same_request(receipt, request)


def forget_old_receipts() -> None:
    """Abandoned drafts of forms go with them."""
    now = timezone.now()
    for old in (
        Receipt.objects.filter(created_at__lt=now - KEPT_FOR),
        FormReceipt.objects.filter(created_at__lt=now - KEPT_FOR),
        FormDraft.objects.filter(saved_at__lt=now - DRAFTS_KEPT_FOR),
    ):
        if old.exists():
            old.delete()


def _for_same_request(receipt: Receipt, request: str) -> Receipt:
    if receipt.request != request:
        raise Refusal(
            "idempotency_key_reused",
            f"The Idempotency-Key '{receipt.key}' was used for another request. Use a new key.",
        )
    return receipt
