from django.contrib.auth.views import LogoutView
from django.urls import path

from reviews.web import inbox, sign_in, tickets
from reviews.web.admin import account, people, policies, repositories, tokens, webhooks
from reviews.web.findings import deferred, follow_ups, triage, triage_posts
from reviews.web.findings import pages as findings
from reviews.web.forms.drafts import save_draft
from reviews.web.reports.urls import urlpatterns as reports
from reviews.web.rounds import acts, assignment, audit, changes, listing, opening, overview, raw_report

_TICKET = "repositories/<str:name>/tickets/<slug:number>/"

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("mine/", inbox.inbox, {"mine": True}, name="mine"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign_in"),
    path("sign-in/<str:token>/", sign_in.one_time_link, name="one_time_link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("drafts/", save_draft, name="save_draft"),
    path("open/", opening.choose_repository, name="open"),
    path("rounds/", listing.round_list, name="rounds"),
    path("rounds/<int:id>/", overview.round_page, name="round"),
    path("rounds/<int:id>/progress/", overview.progress, name="round_progress"),
    path("rounds/<int:id>/reports/<int:assignment>/", raw_report.report_page, name="round_report"),
    path("rounds/<int:id>/changes/", changes.changes, name="changes"),
    path("rounds/<int:id>/changes/file/", changes.changed_file, name="changed_file"),
    path("rounds/<int:id>/triage/", triage.triage, name="triage"),
    path("rounds/<int:id>/triage/drafts/", triage_posts.drafts, name="triage_drafts"),
    path("rounds/<int:id>/triage/discard/", triage_posts.discard, name="discard_drafts"),
    path("rounds/<int:id>/triage/<int:appearance>/", triage.pane, name="triage_pane"),
    path("rounds/<int:id>/audit/", audit.audit, name="audit"),
    path("rounds/<int:id>/audit/<str:key>/", audit.then_and_now, name="then_and_now"),
    path("rounds/<int:id>/audit/<str:key>/answer/", audit.answer, name="answer_audit"),
    path("rounds/<int:id>/retry/", acts.retry, name="retry_round"),
    path("rounds/<int:id>/cancel/", acts.cancel, name="cancel_round"),
    path("rounds/<int:id>/override/", acts.override, name="override_verdict"),
    path("rounds/<int:id>/settle/", acts.settle, name="settle_escalation"),
    path("rounds/<int:id>/void/", acts.void, name="void_round"),
    path("rounds/<int:id>/grant/", acts.grant, name="grant_round"),
    path("rounds/<int:id>/addendum/", acts.addendum, name="add_addendum"),
    path("findings/", findings.finding_list, name="findings"),
    path("findings/deferred/", deferred.deferred_list, name="deferred"),
    path("findings/<int:id>/", findings.finding_page, name="finding"),
    path("findings/<int:id>/resolve/", findings.resolve, name="resolve_finding"),
    path("findings/<int:id>/deferral/", deferred.decide, name="decide_deferred"),
    path("findings/<int:id>/note/", follow_ups.note, name="note_finding"),
    path("findings/<int:id>/follow-up/", follow_ups.assign, name="assign_finding"),
    path("findings/<int:id>/accept-risk/", follow_ups.accept_risk, name="accept_risk"),
    path("findings/<int:id>/reopen/", follow_ups.reopen, name="reopen_finding"),
    path("findings/<int:id>/promote/", follow_ups.promote, name="promote_finding"),
    path("repositories/<str:name>/", repositories.repository_page, name="repository"),
    path("repositories/<str:name>/open/", opening.open_review, name="open_review"),
    path(_TICKET, tickets.ticket_page, name="ticket"),
    path(f"{_TICKET}edit/", tickets.edit, name="edit_ticket"),
    path(f"{_TICKET}work/<int:item>/", tickets.mark, name="mark_work_item"),
    path(f"{_TICKET}seats/<str:surface>/retire/", tickets.retire, name="retire_seat"),
    path(f"{_TICKET}seats/<str:surface>/vacate/", tickets.vacate, name="vacate_seat"),
    path(f"{_TICKET}seats/<str:surface>/replace/", tickets.replace, name="replace_artifact"),
    path("settings/", repositories.settings, name="settings"),
    path("settings/repositories/", repositories.repository_list, name="repositories"),
    path("settings/policies/", policies.policies, name="policies"),
    path("settings/reviewers/", policies.health, name="health"),
    path("assignments/<int:id>/", assignment.assignment_page, name="assignment"),
    path("settings/people/", people.people_page, name="people"),
    path("settings/people/<int:id>/", people.person_page, name="person"),
    path("settings/tokens/", tokens.tokens_page, name="tokens"),
    path("settings/tokens/<int:id>/revoke/", tokens.revoke, name="revoke_token"),
    path("settings/webhooks/", webhooks.webhooks_page, name="webhooks"),
    path("settings/webhooks/<int:id>/", webhooks.change, name="change_webhook"),
    path("settings/account/", account.account, name="account"),
    *reports,
]
