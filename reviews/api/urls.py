from django.urls import path, re_path

from reviews.api import assignments, github, problems, records, reference, reports, rounds

_REPOSITORY = "v1/repositories/<str:repository>/"
_SEAT = f"{_REPOSITORY}seats/<str:surface>/<int:ticket>/"

app_name = "api"
urlpatterns = [
    path("v1/schema/", reference.schema, name="schema"),
    path("v1/rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("v1/rounds/<int:id>/", rounds.OneRound.as_view(), name="round"),
    path("v1/rounds/<int:id>/cancel/", rounds.Cancel.as_view(), name="cancel"),
    path("v1/rounds/<int:id>/retry/", rounds.Retry.as_view(), name="retry"),
    path("v1/assignments/", assignments.Assignments.as_view(), name="assignments"),
    path("v1/assignments/<int:id>/", assignments.OneAssignment.as_view(), name="assignment"),
    path("v1/assignments/<int:id>/packet/", assignments.ItsPacket.as_view(), name="packet"),
    path("v1/assignments/<int:id>/report/", assignments.ItsReport.as_view(), name="report"),
    path("v1/assignments/<int:id>/addendum/", assignments.ItsAddendum.as_view(), name="addendum"),
    path("v1/rounds/<int:id>/github/merge/", github.MergeOrder.as_view(), name="github_merge"),
    path("v1/rounds/<int:id>/github/issues/", github.Filing.as_view(), name="github_issues"),
    path("v1/github/deliveries/", github.Deliveries.as_view(), name="github_deliveries"),
    path("v1/github/deliveries/<int:id>/retry/", github.RetryDelivery.as_view(), name="github_retry"),
    path("v1/github/webhook/", github.webhook, name="github_webhook"),
    path("v1/reports/<slug:topic>/", reports.OneReport.as_view(), name="read_report"),
    path("v1/reports/<slug:topic>/rows/", reports.ItsRows.as_view(), name="report_rows"),
    path(f"{_REPOSITORY}merges/", reports.Merges.as_view(), name="merges"),
    path("v1/rounds/<int:id>/export/", records.RoundExport.as_view(), name="export_round"),
    path(f"{_SEAT}export/", records.DossierExport.as_view(), name="export_dossier"),
    path(f"{_REPOSITORY}tickets/<int:ticket>/export/", records.WorkItemsExport.as_view(), name="export_work_items"),
    path("v1/export/", records.RangeExport.as_view(), name="export_rounds"),
    path("v1/checkpoints/", records.Checkpoints.as_view(), name="checkpoints"),
    path("v1/verify/", records.Verify.as_view(), name="verify"),
    re_path("", problems.no_route, name="no_route"),
]
