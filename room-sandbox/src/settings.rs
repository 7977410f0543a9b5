//! Takes the logins out of a toolchain's settings, so that its mirrors keep working.

use toml::{Table, Value};

/// The settings of npm, pip and go that are kept. A scope's `@scope:registry` counts as `registry`.
const KEPT_LINES: &str = "registry proxy https-proxy noproxy cafile strict-ssl prefix ignore-scripts \
    legacy-peer-deps save-exact audit fund update-notifier min-release-age minimum-release-age \
    index-url extra-index-url find-links trusted-host cert timeout break-system-packages \
    goproxy gosumdb gonosumdb goprivate goflags gotoolchain";

/// A setting of cargo, uv or mise is dropped if its name has one of these words.
const SECRET_WORDS: [&str; 7] = ["token", "password", "secret", "credential", "key", "auth", "env"];

/// These lead out of the checkout.
const OUTSIDE: [&str; 3] = ["target-dir", "build-dir", "cache-dir"];

#[derive(Clone, Copy)]
pub(crate) enum Format {
    /// `name = value`, perhaps in sections.
    Lines,
    Toml,
}

impl Format {
    /// What cannot be understood is dropped, as are comments.
    pub(crate) fn without_logins(self, text: &str) -> String {
        match self {
            Self::Lines => clean_lines(text),
            Self::Toml => {
                let mut table = text.parse().unwrap_or_default();
                clean_table(&mut table);
                table.to_string()
            }
        }
    }
}

/// Whether a value has an address with a user, a password or a query, any of which may be a token.
pub(crate) fn holds_login(name: &str, value: &str) -> bool {
    // A proxy may be given with no scheme.
    let is_address = value.contains("://") || name.to_ascii_lowercase().ends_with("proxy");
    is_address && value.contains(['@', '?'])
}

fn clean_lines(text: &str) -> String {
    // An indented line continues the one before it.
    let mut entries = Vec::<String>::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t']) && !line.contains('=') => {
                *entry += &format!("{line}\n")
            }
            _ => entries.push(format!("{line}\n")),
        }
    }
    entries.retain(|entry| match entry.split_once('=') {
        Some((name, value)) => {
            let name = name.rsplit(':').next().unwrap_or(name).trim().replace('_', "-");
            KEPT_LINES.split_whitespace().any(|kept| name.eq_ignore_ascii_case(kept))
                && !holds_login(&name, value)
        }
        None => entry.starts_with('[') && entry.trim_end().ends_with(']'),
    });
    entries.concat()
}

fn clean_table(table: &mut Table) {
    table.retain(|name, value| {
        let is_secret = name.split(['-', '_']).any(|word| SECRET_WORDS.contains(&word));
        !is_secret && !OUTSIDE.contains(&name) && clean_value(name, value)
    });
}

/// Returns whether what is left may be kept.
fn clean_value(name: &str, value: &mut Value) -> bool {
    match value {
        Value::String(text) => return !holds_login(name, text),
        Value::Array(items) => items.retain_mut(|item| clean_value(name, item)),
        Value::Table(table) => {
            // An index without its address is an error to its reader.
            let had_address = table.contains_key("url");
            clean_table(table);
            return had_address == table.contains_key("url");
        }
        _ => {}
    }
    true
}

#[cfg(test)]
mod tests {
    use super::Format::{Lines, Toml};

    #[test]
    fn mirrors_stay_and_logins_go() {
        for (format, text, expected) in [
            (Lines, "@a:registry=https://m.test/\n//m.test/:_authToken=S\n", "@a:registry=https://m.test/\n"),
            (Lines, "registry=https://u:S@m.test/\nproxy=u:S@p.test:80\n_auth=S\n# registry=S\n", ""),
            (Lines, "[global]\nindex_url = https://m.test\n", "[global]\nindex_url = https://m.test\n"),
            (Lines, "[global]\nextra-index-url =\n  https://a.test\n  https://S@b.test\n", "[global]\n"),
            (
                Lines,
                "find-links =\n  https://a.test\n  https://b.test/?t=S\n",
                "find-links =\n  https://a.test\n",
            ),
            (
                Toml,
                "[registries.a]\nindex = 'i'\ntoken = 'S'\n[env]\nA = 'S'",
                "[registries.a]\nindex = \"i\"\n",
            ),
            (Toml, "registry = { token = 'S', default = 'a' }", "[registry]\ndefault = \"a\"\n"),
            (
                Toml,
                "[[index]]\nurl = 'https://S@a'\n[[index]]\nurl = 'https://b'",
                "[[index]]\nurl = \"https://b\"\n",
            ),
            (Toml, "token = 'S", ""),
        ] {
            assert_eq!(format.without_logins(text), expected, "{text}");
        }
    }
}
