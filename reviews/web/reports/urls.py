from django.urls import path

from reviews.web.reports import exports, pages, verify

urlpatterns = [
    path("reports/", pages.report, name="reports"),
    path("reports/export/", exports.date_range, name="export_range"),
    path("reports/export/audit-pack.zip", exports.pack, name="audit_pack"),
    path("reports/verify/ledger.pem", verify.key, name="public_key"),
    path("reports/verify/checkpoints.jsonl", verify.checkpoints, name="signed_checkpoints"),
    path("reports/verify/", verify.verify, name="verify"),
    path("reports/<slug:topic>/", pages.report, name="report"),
    path("reports/<slug:topic>/rows/", pages.rows, name="report_rows"),
    path("rounds/<int:id>/export.<slug:format>", exports.round, name="export_round"),
    path("seats/<int:id>/dossier", exports.dossier, name="export_dossier"),
    path("tickets/<int:id>/work-items.zip", exports.work_items, name="export_work_items"),
]
