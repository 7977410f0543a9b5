## Names and mistakes

days = { $count } days
did-you-mean = Did you mean `{ $meant }`?
there-are-none = There are none.
choose-from = Choose from `{ $names }`.
invalid-name = A name is 1 to { $most } letters or digits, with one `-` or `_` between them, such as `ana-lima`.
name-taken = The name `{ $name }` is taken. Choose another.
unknown-conversation = There is no conversation `{ $name }` that you can see.
to-start-it = To start it, send `/open { $conversation }`.
unknown-participant = Nobody here is called `{ $name }`.
owner-adds-people = The owner adds people with `room token { $name } --role ROLE`.
name-a-role = To add them, name a role too, such as `--role member`.
is-an-agent = `{ $agent }` is an agent. Change it under [agents.{ $agent }] in room.toml.
role-owner = owner
role-approver = approver
role-member = member
role-guest = guest
role-customer = customer
not-a-role = That is not a role.
other-role = `{ $person }` already has the role { $role }. Change it first: `/role { $person } ROLE`.
owner-stays = `owner` is the room's host, and stays its owner.

## Access

signed-out = Your token or session is missing, wrong or ended. On the room's machine, `room open` gives a sign-in link, and `room token NAME` a token.
link-spent = This sign-in link has been used or has expired. Get a fresh one with `room open`.
forbidden = Your role ({ $role }) may not { $action }. Ask the owner.
to-use = use `/{ $command }`
to-give-tokens = give out tokens
to-invite = invite people
to-see-usage = see the room's usage
to-see-desk = see the desk
to-decide = decide approval { $id }
to-answer-customers = write to customers
to-forget = erase a customer

## Messages and files

empty = The message is empty. Write something first.
too-long = A message may be { $kib } KiB at most. Send it in parts.
too-fast = You may send { $limit } messages a minute. Try again in { $seconds } s.
unknown-message = There is no such message that you can use here. Check its number in `room log`.
guests-call-by-name = Guests call agents by name, not with `@all`.
agent-is-off = `@{ $name }` is turned off in this room, so it was not called.
mention-slip = Nobody here is called `@{ $name }`. Did you mean `@{ $meant }`?
files-limit = A file may be { $each } MB at most, and a message may have { $files } of them, { $all } MB in all. Send fewer or smaller ones.
unknown-file = There is no such file that you can see.
file-not-kept = not kept
file-too-large = The file was not kept: it is over { $mb } MB. Send a smaller one.
file-over-quota = The file was not kept: today's limit for files is reached. Text still arrives.
file-not-downloaded = The file could not be fetched from Telegram. Send it again.
not-transcribed = The voice note could not be transcribed: { $cause }
too-many-voices = too many are waiting. Listen to it instead.

## Turns and limits

could-not-reply = { $agent } could not reply: { $cause }
not-installed = its program is not installed.
logged-out = it is not logged in.
out-of-quota = it is out of quota. Ask again later, or ask another agent.
out-of-quota-until = it is out of quota until { $time } on { $day }. Ask again then, or ask another agent.
prompt-too-long = the prompt is too long for its model. Send a shorter message.
restarted-twice = the room restarted twice meanwhile. Ask again.
agent-is-gone = { $agent } is no longer in the room.
out-of-time = { $agent } was stopped at the time limit of { $seconds } s (`limits.turn_seconds`). Ask again, or ask for less.
stopped-by = { $by } stopped { $agent }.
nothing-to-add = { $agent } had nothing to add.
replies = { $count ->
    [one] 1 reply
   *[other] { $count } replies
}
tokens = { $count } tokens
limit-chain = Agents reached the limit of { $cap } turns in a row (`limits.chain`). Write again to go on.
limit-round = This message reached its limit of { $cap } replies (`limits.round`). Write again to go on.
limit-queue = The limit of { $cap } waiting turns is reached. Let them finish, or send `/stop`.
limit-daily = { $who } reached the daily limit of { $cap } (`{ $key }`). It resets at midnight.
limit-daily-room = The room reached the daily limit of { $cap } (`{ $key }`). It resets at midnight.
limit-newcomers = First-day customers have used their { $cap } for today, a third of `{ $key }`. You can still ask an agent for a draft.
limit-customers = Customers have used their { $cap } for today; the rest of `{ $key }` is the team's. You can still ask an agent for a draft.

## Commands

not-a-command = `/{ $typed }` is not a command. Did you mean `/{ $meant }`? To send it as text, put `\` before it.
argument-names = AGENT TURN NEW-NAME NAME TEXT CUSTOMER DAYS GUEST ROLE CONVERSATION KEY VALUE TOPIC INTO MESSAGE JOB PROMPT
write-it-as = Write it as `{ $usage }`.
approve-takes-no-text = Nothing was sent. To change the text, use `/edit N TEXT` first.
command-takes-no-files = Files go with a message, or with `/reply`.
not-a-number = Give the approval's number, as on its card.
not-days = Give the days as a whole number, such as 7.
stopped = { $count ->
    [0] Nothing that you can stop is running in this conversation.
    [one] Stopped 1 turn.
   *[other] Stopped { $count } turns.
}
opened = Opened `{ $conversation }`.
chat-stays = This chat does not write there: use the dashboard, or send `/bind { $conversation }` in a group.
you-are = You are `{ $person }` ({ $role }), in `{ $conversation }`.
your-account = Your Telegram id is `{ $account }`.
only-guests-admitted = Only guests are admitted, and only to shared conversations.
admitted = `{ $guest }` can now read and write in `{ $conversation }`.
role-given = `{ $person }` now has the role { $role }.
only-telegram-names-change = A new name is only for a colleague or guest who is known by a Telegram id, such as `tg-42`.
revoked = Ended the tokens, browser sessions and Telegram link of `{ $person }`.
host-token-spared = The token in `.room/token` still works: to replace it, delete it and restart the room.
still-listed = Take their id out of `.env` too, or the next start lets them in again.
removed = Removed `{ $person }`. What they wrote stays.
now-blocked = Their messages are ignored from now on. To undo that: `/role { $person } customer`.
confirm-leaving = That would remove you from the team, and only the owner could bring you back. If you mean it, send `/leave { $person }`.
you-left = You have left the room.
access-ended = Your access to this room has ended.
about-all = every agent at once
about-stop = Stop a job, or the agents and your jobs in this conversation
about-open = Start a conversation
about-rename = Give a topic a title
about-merge = Put all of a topic into another
about-move = Move a message and its round to a topic, or to a new one
about-approve = Approve a draft or a request
about-reject = Reject a draft or a request
about-edit = Replace a draft's text, still to be approved
about-inbox = List who is waiting, and open tickets
about-history = Show a customer's last messages
about-reply = Send your own words to a customer
about-take = Take a customer over from the agent
about-release = Hand a customer back to the agent
about-close = End a customer's wait and ticket, sending nothing
about-resend = Send again a reply that may not have arrived
about-forget = Erase a customer's text and files, for good
about-accept = Let a guest in, for some days or for good
about-admit = Let a guest into this conversation, history included
about-role = Change someone's role
about-revoke = End someone's tokens, browser sessions and Telegram link
about-remove = Remove someone from the room
about-bind = Make this Telegram group a window on a conversation
about-unbind = Stop showing anything in this Telegram group
about-config = Show the settings, or change one
about-propose = Ask the owner to change a setting
about-start = Start
about-join = Ask to join as a guest
about-leave = Leave the room
about-id = Show your name and role
about-help = List agents and commands

## Topics and search

unknown-topic = There is no topic { $id } that you can see. `room topics` lists them.
not-a-topic = Give the topic's number, as the dashboard and `room topics` show it.
title-length = A title has 1 to { $most } characters.
merge-into-itself = That is the same topic twice. Name another to merge it into.
already-in-topic = That message is in topic { $id } already.
topics-stay-apart = Those are in different conversations, and a topic stays in one.
you-renamed = Renamed topic { $id }.
you-merged = Merged topic { $from } into topic { $to }.
you-moved = Moved message { $message } and its round to topic { $to }.
point-ruled = Approval { $id }: { $ruling }
point-answered = { $by } answered the customer.
point-approval = Approval { $id } awaits a decision.
point-waiting = The customer awaits an answer.
point-ticket = Ticket { $id }: { $text }
search-for-what = Give a word or a number to search for.
search-too-long = A search may have { $words } words, in { $bytes } bytes. Use fewer.

## Settings

config-how = Change one with `/config KEY VALUE`. `none` unsets it, and `default` goes back to room.toml's. Programs, paths and URLs are set in room.toml only.
config-changed = (room.toml: { $file })
config-set = `{ $key }` is now { $value }. It was { $before }.
config-refused = `{ $key }` was not changed: { $problem }
config-unknown = `{ $key }` cannot be changed here. `/config` lists what can; programs, paths and URLs are set in room.toml.
you-proposed = The owner has been asked, as approval { $id }.
proposal-ended = Your proposal for `{ $key }`: { $ruling }
config-lapsed = room.toml has changed, so its `{ $key }` now holds in place of the value set with `/config`.

## Approvals

unknown-approval = There is no approval { $id } that you can decide. `/inbox` lists what waits.
already-decided = Nothing was done. Approval { $id }: { $ruling }.
see-newer = The new one is { $id }.
newer-is-coming = A new draft is being written.
approved-by = approved by { $by }
approved-changed-by = approved with changes by { $by }
rejected-by = rejected by { $by }
superseded-by = superseded ({ $by })
expired = expired
you-rejected = Rejected { $id }.
you-edited = Your text is now approval { $id }, and awaits `/approve { $id }`.
you-approved-draft = Approved { $id }. It goes to `{ $customer }`.
you-approved-answer = Approved { $id }. It goes into the answer base.
lesson-offered = Approval { $id } offers your wording for the answer base.
entry-format = Write the question on the first line, and the answer under it.
not-learned = The entry was not added to the answer base: { $cause }
card-draft = Draft { $id } for { $customer }
card-setting = Proposal { $id } from { $author }: change a setting
card-knock = Knock { $id }
card-guest = Request { $id } to join
card-answer = Add to the answer base? ({ $id })
card-job = May job { $job } of { $author } run? ({ $id })
card-appeal = { $author } appeals: may job { $job } run? ({ $id })
card-permission = Job { $job } of { $author } asks for a permission ({ $id })
card-review = May job { $job } of { $author } land? ({ $id })
card-ship = Ship the host's own commits too? ({ $id })
card-author = { $author } drafts:
card-sources = From the answer base: { $sources }
card-no-sources = No entry of the answer base matches. Check every fact.
card-any-customer = Any customer may get this. Take out names, addresses and order details first.
card-edit-hint = `/edit { $id } TEXT` changes it. A reply to this card is a private note.
card-setting-hint = `/edit { $id } VALUE` changes the value.
card-is-old = This card is too old to act on. `/inbox` lists what waits.
card-not-yours = Only the team may decide this.
card-days-hint = `/accept { $id } DAYS` lets them in for a time.
done = Done.
button-approve = Approve
button-send = Approve and send
button-reject = Reject

## Invitations

uninvited = That invitation is unknown, has expired or was revoked. Check it, or ask the host for a new one.
invitation-roles = An invitation is for a guest, a member or an approver. Once they are in, `/role NAME owner` gives more.
invitation-lasts = An invitation lasts from 1 minute to { $days } days.
unknown-invitation = Invitation { $id } is not open. `room invite --list` shows those that are.
their-invitation-revoked = Invitation { $id }, which let them in, is revoked.
name-in-plain-letters = A name starts with a letter, and has up to 40 of a to z, digits and dashes. Choose another.
name-is-someones = The name `{ $name }` is taken. Choose another, or if it is yours, ask the host for `room open --for { $name }`.
knock = `{ $name }` asks to join, with the role { $role }. Admit them only if their screen shows `{ $words }`.
too-many-knocks = Too many people are knocking. Try again in a few minutes, or ask the host for the link.

## Guests

private = This is a private room.
private-may-join = This is a private room, and your message was not passed on. Send /join to ask to come in.
join-asked = The owner has your request. You will hear back here.
join-too-many = Too many people are asking to join. Try again another day.
join-declined = Your request to join was not accepted.
join-request = { $who } (Telegram id { $account }) asks to join as the guest `{ $name }`. They would read and write in `general`, its history included, and call the agents ({ $agents }) for up to { $daily } a day, { $days ->
        [0] with no end date
        [one] for 1 day
       *[other] for { $days } days
    }. They could approve and configure nothing.
join-accepted = { $days ->
    [0] You are in.
    [one] You are in, for 1 day.
   *[other] You are in, for { $days } days.
}
you-accepted = { $days ->
    [0] `{ $name }` is now a guest. `/remove { $name }` ends that.
    [one] `{ $name }` is a guest for 1 day.
   *[other] `{ $name }` is a guest for { $days } days.
}
guest-reads-along = They read all of `general`, your own chat with the agents included.
join-outdated = That account or name is in the room already. Send `/reject { $id }`.
not-a-guest-request = Approval { $id } is not a request to join. Use `/approve { $id }`.
guest-has-no-text = A request to join has no text to change. `/accept { $id } DAYS` sets how long they stay.

## The desk

welcome-customer = Hello! Write your question here, and we will answer.
unknown-customer = There is no customer `{ $name }`, so nothing was done. `/inbox` lists who waits.
name-a-customer = Name the customer, as `/inbox` does, or send this in their conversation.
no-longer-customer = `{ $name }` is no longer a customer, so nothing was sent.
reply-to-another = Nothing was sent. Begin with this customer's name: `/reply { $here } TEXT`.
not-taken = Nobody has taken `{ $customer }` over. For another draft, ask the agent in a note.
nothing-sent = Nothing was sent.
saved-as-note = Saved as a private note. To write to the customer: `/reply { $customer } TEXT`.
went-to-general = That went to the team, in `general`. To write to the customer: `/reply { $customer } TEXT`.
you-replied = Your reply goes to `{ $customer }`.
you-took = `{ $customer }` is yours, and gets no more drafts. Answer with `/reply { $customer } TEXT`, and hand back with `/release { $customer }`.
was-with = They were with { $by }.
you-released = The agent drafts for `{ $customer }` again.
you-closed = `{ $customer }` is closed, and any takeover has ended. Nothing was sent.
you-resent = The reply to `{ $customer }` is being sent again.
reply-overtaken = Nothing was sent: `{ $customer }` has had a newer reply since. Write what is still needed with `/reply`, and then send `/close { $customer }`.
nothing-to-resend = No reply to `{ $customer }` is in doubt.
history-is-at = The whole conversation with `{ $customer }` is in the dashboard.
history-of = The last messages with { $customer }
wrote-again = { $customer } wrote again.
answered-meanwhile = { $by } answered the customer.
taken-by = { $by } took over.
released-by = { $by } handed back to the agent.
closed-by = { $by } closed this.
ticket-opened = Ticket { $id }, by { $agent }
is-waiting = { $customer } is waiting, with no draft
earlier-messages = { $count ->
    [one] … 1 earlier message
   *[other] … { $count } earlier messages
}
waiting-hint = Answer with `/reply { $customer } TEXT`. A reply to this message is a private note.
label-sent = sent to the customer
label-note = note
label-job = Job { $id }
label-edited = edited
label-transcript = voice note
inbox-heading = { $count ->
    [0] Nobody is waiting.
    [one] 1 customer is waiting:
   *[other] { $count } customers are waiting:
}
inbox-line = - `{ $customer }` · { $time } · { $stage }
inbox-more = - and { $count } more
inbox-tickets = Open tickets ({ $count }): { $tickets }
inbox-first-reply = Usual time to the first reply: { $time }.
inbox-unedited = Drafts approved unedited: { $unedited } of { $approved }.
reminder = Reminder. { $list }
stage-drafting = being drafted for
stage-draft = draft { $id } awaits approval
stage-taken = with { $by }
stage-unattended = no draft
stage-sending = reply on its way
stage-undelivered = reply may not have arrived
you-forgot = `{ $customer }` is being erased. Copies that the room cannot reach:
copy-own-chat = The customer's own chat with the bot, on Telegram.
copy-team-chats = Cards and notes in the team's Telegram chats.
copy-answers = { $count ->
    [one] 1 entry of the answer base came from this conversation.
   *[other] { $count } entries of the answer base came from this conversation.
}
copy-lookups = Other conversations in which agents looked those entries up.
copy-models = Whatever the agents' model providers keep of their prompts.
copy-rest = Backups of `.room/`, and anything that the team copied into other conversations.

## Deliveries

delivery-unconfirmed = The connection ended before Telegram confirmed it.
delivery-blocked = They have blocked the bot.
delivery-refused = Telegram refused it: { $cause }.
delivery-held = It was still queued when the room started, and is held in case it was sent before a backup was restored.
fate-unknown = is unconfirmed, and may not have arrived
fate-lost = did not arrive
reply-in-doubt = The reply to `{ $customer }` { $fate }. { $trouble } `/resend { $customer }` sends it again; `/close { $customer }` leaves it.
message-in-doubt = A message to Telegram chat { $chat } is unconfirmed, and was not sent again. { $trouble }
gap = Some messages may be missing here. The dashboard has them all.
gap-desk = Some messages may be missing here. /inbox shows who is waiting.

## The bot

welcome = Welcome to { $room }. You are `{ $person }` here, as { $role }. What you write goes to `general`, where everyone in the room reads it. Call an agent by its @name; /help lists them.
welcome-desk = Drafts for customers come here as cards.
welcome-jobs = `/build PROMPT` starts a coding job, and only the owner can read your prompt.
telegram-link-spent = This link has been used or has expired. Get a fresh one from the dashboard.
already-linked = This account is already linked to `{ $person }`, so the link was not used.
reply-to-what = That was not posted: the message that you replied to is not part of a conversation. For a note on a customer, reply to their card. For `general`, send it without replying.
reply-to-job = That was not posted: everyone would have read it. To add to a job, write `/follow JOB PROMPT`.
edit-ignored = That edit changed nothing: edits run no command. Send it as a new message.
bind-in-a-group = Send this in the Telegram group or topic itself.
bound = This chat is now a window on `{ $conversation }`. Everyone here reads what is written there from now on.
bound-to-desk = This chat now shows the desk. Everyone here reads every customer's words and the team's notes from now on.
unbound = Nothing more is shown in this chat.
group-hint = A message here was not passed on: its sender is not in the room, or not in this conversation. Ask the owner to let you in.
desk-group-hint = Only replies to cards, and commands, are passed on from this chat.
bot-cannot-write = The bot cannot write to you on Telegram. Open its chat, unblock it if you blocked it, and send /start.
bot-left-group = The bot can no longer write in Telegram group { $chat }, so it is unbound. Add the bot again, and send /bind there.
updates-lost = The bot was not listening for over a day, and Telegram keeps messages for 24 hours. Those sent between { $from } and { $to } may be lost.

## Jobs

unknown-job = There is no job { $id }. `room jobs` lists them.
not-a-job = A job goes by its number. `/jobs` lists those that are open.
not-an-agent = There is no agent `{ $name }` to give the job to.
no-coder = No agent takes jobs here. Under `[build]` in room.toml, set `agent` to one that is turned on.
no-jobs = No job is open. `/build PROMPT` starts one.
too-many-jobs = You may have { $most } jobs open. Wait for some, or `/stop` them.
to-exchange-commits = pull or push commits
to-direct-job = act on a job of { $author }
conversation-is-private = `{ $conversation }` is private. Name a shared conversation.
job-takes-no-files = A job takes no files. Paste their text, or commit them first.
job-received = Job { $id } is under way.
job-looked-into = { $agent } is looking into job { $id }.
job-awaits = Job { $id } waits for someone to decide approval { $approval }.
job-uncommitted = The host's folder has uncommitted changes, and jobs do not see them.
job-no-check = No check is set, so work lands unchecked.
job-suggestion = For this project, put { $lines } under `[build]` in room.toml.
job-unsorted = The story agent gave no verdict, so job { $id } runs, and is sorted later.
job-bad-verdict = The answer of { $agent } was not the JSON that it was asked for.
job-rejection = The story agent says: { $reason }
job-off-topic = It is off the project's topic.
job-rejected = Job { $id } was rejected.
job-cancelled = Job { $id } was cancelled.
job-failed = Job { $id } failed.
job-kept = Anything that it wrote is kept under `{ $name }`.
job-appeal = `/retry { $id }` appeals to the owner.
job-appealed = The owner is asked whether it may run, as job { $id } (approval { $approval }).
job-follow = `/follow { $id } PROMPT` takes its work further.
job-taken-over = Job { $other } takes it over.
job-already-undone = Job { $id } already has its undo, job { $other }.
job-follow-later = Job { $id } can be followed up once it has ended.
job-no-answer = Its agent gave no answer.
job-retry = `/retry { $id }` takes it up again.
job-why-or-retry = `/why { $id }` explains, and `/retry { $id }` tries again.
job-cannot-retry = Job { $id } is at `{ $stage }`, so there is nothing to retry. `/follow { $id } PROMPT` adds to it.
job-cannot-undo = Job { $id } has landed no change of its own to undo. Undo a plan by its parts, and an undo with a new `/build`.
job-cannot-stop = Job { $id } is past stopping. Once it has landed, `/undo { $id }` reverts it.
job-checked-again = Job { $id } and the branch are being checked again.
job-stopped-by = { $by } stopped it.
jobs-stopped = { $count ->
    [one] Stopped 1 job.
   *[other] Stopped { $count } jobs.
}
job-ruled = Its approval was { $ruling }.
job-asleep = Job { $id } waits until then, and goes on by itself.
job-agent-stopped = { $agent } stopped before it was done.
job-out-of-time = It reached the time limit of { $minutes } min (`build.job_minutes`).
job-no-change = Its agent changed nothing.
job-already-there = It would change nothing on the branch.
job-overlap = Your job { $id } and job { $other } of { $author } both change { $paths }. Both go on, and are merged.
job-lacked-lock = Job { $id } changed { $locks } without the lock. It takes the lock, and runs again on the new tip.
job-push-prompt = Land these commits of mine. Their messages:
job-push-stale = The branch has changed what is under the lock of { $paths } since these commits left it. Run `room pull`, rebase them, and push again.
job-conflicts = Job { $id } conflicts with other work in { $paths }. { $agent } will resolve it.
job-conflicts-again = It keeps conflicting with other work in { $paths }.
job-check-failed = The check fails with this change.
job-repair = Job { $id } goes back to { $agent }.
job-blocked = Job { $id } waits, because the branch fails the check without it too. It is tried again when the branch moves.
tip-fails = The check already fails on `{ $branch }` at { $commit }. Only a job that mends it can land. If the check itself is wrong, change it in room.toml and restart the room.
job-landed = Job { $id } of { $author } landed on `{ $branch }` as { $commit }: { $title }.
job-checked = The check passed.
job-unchecked = It is unchecked.
host-updated = The host's folder has it.
host-elsewhere = The host's folder is on another branch. To get it there: `{ $command }`
host-uncommitted = The host's folder has uncommitted changes, and was left alone. To get it there: `{ $command }`
host-in-the-way = The host's folder has a file that it would overwrite, and was left alone. Move that file, then: `{ $command }`
taken-in = `{ $branch }` has taken in the new commits of { $others }.
job-plan = Job { $id } is split into these:
job-bad-plan = Its agent gave no plan of 1 to { $most } parts.
job-plan-landed = Job { $id } is done: what has landed needed no more.
job-part-failed = Not all of its parts landed.
job-depended = It depended on job { $other }, which did not land.
review-of = { $title }: { $paths } (+{ $added } −{ $removed }).
review-guarded = Only the owner lets a change to { $paths } land.
review-ruled = A rule of this room calls for a review.
review-asked = { $author } asks for a review.
review-unproven = An agent resolved a conflict in it, and there is no check to prove the result.
review-how = The diff is on the job's page, and in `room jobs { $id }`.
review-by-another = A job is reviewed by someone other than its author. To withdraw it, use `/stop`.
not-editable = Approval { $id } is approved or rejected as it is.
you-approved-job = Approved { $id }. Job { $job } goes on.
shipping = Pushing the room's branch.
shipped = Shipped `{ $branch }` at { $commit }.
ship-pull-request = The pull request: { $url }
ship-no-pull-request = There is no pull request for it yet.
ship-nothing = `{ $branch }` has nothing that the remote's base lacks.
ship-lacking = It lacks commits of `{ $other }` that conflict with it: see the room's own job in `room jobs`.
ship-failed = Nothing was pushed, and nothing is lost.
ship-unpushed = Shipping `{ $branch }` would also publish commits that are only on the host ({ $count }):
title-from-files = { $more ->
    [0] Change { $path }
   *[other] Change { $path } and { $more } more
}
title-undo = Undo: { $title }
title-push = { $first } (+{ $more } more)
title-intake = Merge { $other } into { $branch }
story-title = Story
story-other = Other changes
story-credit = { $author }, job { $id }
about-build = Start a coding job. `--plan`, `--review` or an agent's name may come first
about-jobs = List the open jobs, or show one
about-follow = Start a job that follows another up
about-retry = Run a job again from its kept work, or appeal its rejection
about-undo = Revert a job that has landed
about-why = Have an agent explain what became of a job
about-ship = Push the room's branch, and open or update its pull request
