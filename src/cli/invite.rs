//! `room invite`.

use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Unit};
use room_core::Role;
use room_core::api::{Invitation, Invited, NewInvitation, Reach, Stored};
use room_tui::harmless;

use super::Output;
use super::connect::connect;

#[derive(Args)]
pub struct Invite {
    #[command(flatten)]
    terms: Terms,
    /// Draw the link as a QR code too, for a phone
    #[arg(long)]
    qr: bool,
    /// List the open invitations instead
    #[arg(long, conflicts_with_all = ["role", "expires", "qr", "revoke"])]
    list: bool,
    /// End this invitation instead. Those who came in by it stay
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["role", "expires", "qr"])]
    revoke: Option<u32>,
}

#[derive(Args)]
pub struct Terms {
    /// The role of those who join: member, approver or guest [default: member]
    #[arg(long)]
    role: Option<Role>,
    /// How long the invitation lasts, such as 30m, 2h or 7d [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = minutes)]
    expires: Option<u32>,
}

fn minutes(text: &str) -> Result<u32, &'static str> {
    let total = |span: Span| span.total((Unit::Minute, SpanRelativeTo::days_are_24_hours()));
    let minutes = text.parse().and_then(total).map_err(|_| "write a time such as 30m, 2h or 7d")?;
    Ok(minutes as u32)
}

impl From<Terms> for NewInvitation {
    fn from(Terms { role, expires }: Terms) -> Self {
        Self { role, minutes: expires }
    }
}

impl Invite {
    pub async fn run(self, output: Output) -> Result<()> {
        let client = connect()?;
        if let Some(id) = self.revoke {
            let seq = client.revoke_invitation(id).await?;
            output.line(
                &Stored { seq },
                format!("Invitation {id} is revoked. Those who came in by it stay."),
            )?;
        } else if self.list {
            let open = client.invitations().await?;
            open.iter().try_for_each(|invitation| output.line(invitation, row(invitation)))?;
            output.prose(if open.is_empty() {
                "No invitation is open. `room invite` makes one.\n"
            } else {
                ""
            })?;
        } else {
            let invited = client.invite(&self.terms.into()).await?;
            let code = if self.qr { super::qr_lines(&invited.url) } else { String::new() };
            output.line(&invited, code + &directions(&invited))?;
        }
        Ok(())
    }
}

fn until(invitation: &Invitation) -> String {
    TimeZone::system().to_datetime(invitation.expires).strftime("%F %R").to_string()
}

fn row(invitation: &Invitation) -> String {
    let Invitation { id, code, role, admitted, .. } = invitation;
    let names: Vec<&str> = admitted.iter().map(|name| &**name).collect();
    let used = if names.is_empty() { "unused".into() } else { format!("let in {}", names.join(", ")) };
    format!("{id:>4}  {}  {role:8}  until {}  {used}", harmless(code), until(invitation))
}

fn directions(Invited { invitation, url, server, reach }: &Invited) -> String {
    let Invitation { id, code, role, .. } = invitation;
    let [code, url, server] = [code, url, server].map(|text| harmless(text));
    let (server, note) = match reach {
        Reach::Network => (String::new(), format!("If the code finds no room, add `--server {server}`.")),
        Reach::Named => (format!(" --server {server}"), String::new()),
        Reach::Machine => (
            format!(" --server {server}"),
            "Only this machine can reach the room. For others, start it with `--listen 0.0.0.0` or `--tunnel`.".into(),
        ),
    };
    format!(
        "Invitation {id}, for the role {role}, until {}.\n\n\
         This link admits whoever holds it, in a browser or with `room join LINK`:\n\n  {url}\n\n\
         The code only knocks, and you admit from `room host`, the dashboard or `room approvals`:\n\n  \
         room join {code}{server}\n\n{note}",
        until(invitation)
    )
    .trim_end()
    .into()
}
