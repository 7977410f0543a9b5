//! What every request must pass. Coming from this machine proves nothing: so does every web page open on it, and
//! everyone behind a tunnel. `X-Forwarded-*` headers are never read.

use std::net::IpAddr;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderValue};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use room_core::Refusal;
use room_core::access::CredentialKind;
use room_runtime::Seat;

use crate::error::Problem;
use crate::listener::Transport;
use crate::{App, PublicUrl, Site};

/// Nothing loads from elsewhere and nothing inline runs, even if markup were to slip into a message.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// In the query of a link that is for a browser on this machine.
pub(crate) const LOCAL: &str = "local";

/// Of the page, as the browser sees it.
#[derive(PartialEq, Eq)]
enum Scheme {
    Http,
    Https,
}

pub(crate) async fn check(State(site): State<Site>, request: Request, next: Next) -> Response {
    let mut response = match site.admit(&request) {
        Ok(Scheme::Http) => next.run(request).await,
        Ok(Scheme::Https) => with_secure_cookie(next.run(request).await),
        Err(reason) => Problem::new(StatusCode::FORBIDDEN, reason).into_response(),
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

fn with_secure_cookie(mut response: Response) -> Response {
    if let Some(cookie) = response.headers_mut().get_mut(header::SET_COOKIE) {
        let secure = [cookie.as_bytes(), b"; Secure"].concat();
        *cookie = HeaderValue::from_bytes(&secure).expect("it was valid before");
    }
    response
}

fn ip_of(host: &Authority) -> Option<IpAddr> {
    host.host().trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(host: &Authority) -> bool {
    host.host().eq_ignore_ascii_case("localhost") || ip_of(host).is_some_and(|ip| ip.is_loopback())
}

impl Site {
    fn admit(&self, request: &Request) -> Result<Scheme, &'static str> {
        let headers = request.headers();
        let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let host = host
            .filter(|host| self.answers_to(host))
            .ok_or("This room does not answer to that host name. Use the address that `room open` prints.")?;
        let public = self.public.as_ref().map(PublicUrl::to_string);
        let (own, scheme) = match request.extensions().get() {
            Some(Transport::Tls) => (Some(format!("https://{host}")), Scheme::Https),
            _ if self.is_public(&host) => (None, Scheme::Https),
            _ => (Some(format!("http://{host}")), Scheme::Http),
        };
        let is_for_this_machine =
            || request.uri().query().is_some_and(|it| it.split('&').any(|it| it == LOCAL));
        match headers.get(header::ORIGIN) {
            Some(origin) if public.as_ref().is_some_and(|public| origin == public) => Ok(Scheme::Https),
            Some(origin) if own.is_some_and(|own| *origin == own) => Ok(scheme),
            Some(_) => Err("Pages of other sites may not use this room."),
            // A proxy that rewrites `Host` looks like a browser on this machine, unless the link says which it is.
            None if public.is_some() && !is_for_this_machine() => Ok(Scheme::Https),
            None => Ok(scheme),
        }
    }

    /// Any other name could be a stranger's, pointed at this machine. The port may differ, as it does through `ssh -L`.
    fn answers_to(&self, host: &Authority) -> bool {
        is_loopback(host) || self.is_public(host) || ip_of(host).is_some() && !self.address.ip().is_loopback()
    }

    /// A proxy may drop the port. On loopback, only the port tells the proxy from the room.
    fn is_public(&self, host: &Authority) -> bool {
        self.public.as_ref().is_some_and(|public| {
            host.host().eq_ignore_ascii_case(public.host())
                && (!is_loopback(host) || host.port_u16().unwrap_or(443) == public.port())
        })
    }

    /// A `Set-Cookie` value. An empty session clears the cookie. [`check`] makes it `Secure`.
    pub(crate) fn cookie(&self, session: &str) -> String {
        let lifetime = CredentialKind::Session.lifetime().filter(|_| !session.is_empty()).unwrap_or_default();
        format!(
            "{}{session}; Path=/; HttpOnly; SameSite=Lax; Max-Age={}",
            self.cookie_prefix(),
            lifetime.as_secs()
        )
    }

    /// Browsers share cookies between ports, so each room on a machine needs a name of its own.
    fn cookie_prefix(&self) -> String {
        format!("room_{}=", self.address.port())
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
