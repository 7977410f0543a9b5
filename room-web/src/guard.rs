//! What every request must pass. Coming from this machine proves nothing: so does every web page open on it.

use std::net::IpAddr;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use room_core::Refusal;
use room_core::access::CredentialKind;
use room_runtime::Seat;

use crate::error::Problem;
use crate::{App, Site};

/// Nothing loads from elsewhere and nothing inline runs, even if markup were to slip into a message.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(crate) async fn check(State(site): State<Site>, request: Request, next: Next) -> Response {
    let mut response = match site.refusal(request.headers()) {
        Some(reason) => Problem::new(StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Site {
    fn refusal(self, headers: &HeaderMap) -> Option<&'static str> {
        let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let Some(host) = host.filter(|host| self.answers_to(host.host())) else {
            return Some(
                "This room does not answer to that host name. Use the address that `room open` prints.",
            );
        };
        let is_foreign =
            headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}"));
        is_foreign.then_some("Pages of other sites may not use this room.")
    }

    /// Any name but `localhost` could be a stranger's, pointed at this machine. The port may differ, as it does
    /// through `ssh -L`.
    fn answers_to(self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || !self.0.ip().is_loopback(),
            Err(_) => host.eq_ignore_ascii_case("localhost"),
        }
    }

    /// A `Set-Cookie` value. An empty session clears the cookie.
    pub(crate) fn cookie(self, session: &str) -> String {
        let lifetime = CredentialKind::Session.lifetime().filter(|_| !session.is_empty()).unwrap_or_default();
        format!(
            "{}{session}; Path=/; HttpOnly; SameSite=Lax; Max-Age={}",
            self.cookie_prefix(),
            lifetime.as_secs()
        )
    }

    /// Browsers share cookies between ports, so each room on a machine needs a name of its own.
    fn cookie_prefix(self) -> String {
        format!("room_{}=", self.0.port())
    }
}

/// The seat of whoever sent the request, by bearer token or else by cookie.
pub(crate) struct Visitor(pub Seat);

impl FromRequestParts<App> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let values = |name| parts.headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let bearer = values(header::AUTHORIZATION)
            .filter_map(|value| value.split_once(' '))
            .find_map(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer").then_some(token.trim()));
        let prefix = app.site.cookie_prefix();
        let cookie = || {
            values(header::COOKIE).flat_map(|it| it.split(';')).find_map(|it| it.trim().strip_prefix(&prefix))
        };
        Ok(Self(app.room.authenticate(bearer.or_else(cookie).ok_or(Refusal::SignedOut)?)?))
    }
}
