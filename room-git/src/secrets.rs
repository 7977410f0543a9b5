//! Finding secrets, and blanking them.

use std::cmp::Reverse;
use std::fs;

use bstr::ByteSlice;
use room_core::port::Commit;

use crate::Result;
use crate::copies::is_built;
use crate::host::Host;
use crate::run::{blocking, cannot};

const BLANK: &str = "[secret]";
/// Anything shorter turns up in code by chance.
pub const SHORTEST: usize = 6;
/// A larger copy is data, not settings.
const LARGEST_FILE: u64 = 64 << 10;
/// How the name of a secret ends. Under any other name a value must also look like one.
const SECRET_NAMES: [&str; 9] =
    ["secret", "token", "password", "pass", "passphrase", "pwd", "key", "credentials", "salt"];
const PLACEHOLDERS: [&str; 7] =
    ["secret", "password", "changeme", "example", "postgres", "development", "testing"];

impl Host {
    /// The room's own secrets and those in copied files, longest first.
    pub async fn secrets(&self) -> Result<Vec<String>> {
        let mut found: Vec<_> = self.options.secrets.iter().map(|(_, value)| value.clone()).collect();
        let copies = self.copies().await?.into_iter().filter(|path| !is_built(path));
        let files: Vec<_> = copies.map(|path| self.root().join(path.to_path_lossy())).collect();
        if !files.is_empty() {
            let read = blocking(move || {
                let small = files.iter().filter(|file| {
                    file.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE)
                });
                Ok(small.filter_map(|file| fs::read_to_string(file).ok()).collect::<Vec<_>>())
            });
            let texts = read.await.map_err(cannot("read the files to copy"))?;
            found.extend(
                texts
                    .iter()
                    .flat_map(|text| text.lines())
                    .flat_map(|line| line.split(",\""))
                    .flat_map(secrets_in)
                    .map(String::from),
            );
        }
        let mut seen = self.secrets.lock().expect("no holder panics");
        seen.extend(found.into_iter().filter(|value| value.len() >= SHORTEST));
        let mut secrets: Vec<_> = seen.iter().cloned().collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Ok(secrets)
    }

    /// What a commit holds already is no secret from jobs.
    pub async fn is_public(&self, value: &str, at: &Commit) -> Result<bool> {
        let search = self.git(&["grep", "--quiet", "--no-recurse-submodules", "-F", "-f", "-", &at.0, "--"]);
        Ok(!value.contains('\n') && search.input(value).answer().await?.is_some())
    }

    /// Leaves the values of copied files that `public` holds.
    pub async fn blank(&self, text: &str, public: Option<&Commit>) -> Result<String> {
        let mut text = text.to_owned();
        for secret in self.secrets().await? {
            if !text.contains(&secret) {
                continue;
            }
            let is_own = self.options.secrets.iter().any(|(_, own)| *own == secret);
            match public {
                Some(at) if !is_own && self.is_public(&secret, at).await? => {}
                _ => text = text.replace(&secret, BLANK),
            }
        }
        Ok(text)
    }
}

/// The name and the rest of a line such as `export A=b`, `a: b` or `"a": "b",`.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    let end = ["=", ": ", "\":"].iter().filter_map(|sign| Some(line.find(sign)? + sign.len())).min()?;
    let (name, value) = line.split_at(end);
    Some((name.trim().trim_start_matches("export ").trim_matches([' ', '"', '\'', '=', ':']), value.trim()))
}

fn secrets_in(line: &str) -> Vec<&str> {
    // A key's body, or a token in a file of its own.
    let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"+/_-".contains(letter));
    let mut found: Vec<_> = words.filter(|word| word.len() >= 24 && is_random(word)).collect();
    let Some((name, value)) = setting(line) else { return found };
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next(),
        _ => value.split(" #").next(),
    };
    let value = value.unwrap_or_default().trim();
    let name = name.to_lowercase();
    if let Some((_, address)) = value.split_once("://") {
        let password = address
            .rsplit_once('@')
            .map(|(login, _)| login.split_once(':').map_or(login, |(_, password)| password));
        found.extend(password.map(|password| if is_plain(password) { value } else { password }));
    } else if SECRET_NAMES.iter().any(|word| name.ends_with(word)) {
        found.extend(Some(value).filter(|value| !PLACEHOLDERS.contains(value)));
    } else if value.len() >= 12 && !value.contains([' ', '/']) && !is_plain(value) {
        found.push(value);
    }
    found
}

/// A word, a number or a host's name.
fn is_plain(value: &str) -> bool {
    value.split(['.', ':']).all(|part| {
        part.chars().all(char::is_numeric) || (part.len() <= 13 && part.chars().all(char::is_alphabetic))
    })
}

/// Letters and digits take turns in it, as they seldom do in a name.
fn is_random(word: &str) -> bool {
    let is_turn = |pair: &&[u8]| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit();
    word.as_bytes().windows(2).filter(is_turn).count() >= 3
}

/// Takes names and passwords out of the URLs in a text.
pub fn without_logins(text: &str) -> String {
    let words = text.split_inclusive(char::is_whitespace).map(|word| {
        let parts =
            word.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
        parts.map_or_else(|| word.to_owned(), |(scheme, place)| format!("{scheme}://{place}"))
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_are_told_from_ordinary_settings() {
        for (line, secret) in [
            ("DB_PASSWORD=swordfish # the usual", Some("swordfish")),
            ("  \"apiKey\": \"a=b c:d\",", Some("a=b c:d")),
            ("//registry.test/:_authToken=npm_abc", Some("npm_abc")),
            ("TENANT=tenant-of-acme", Some("tenant-of-acme")),
            ("HOOK=https://chat.test/?t=T0a1b2c3d4e5f6g7h8i9j0k1l2", Some("T0a1b2c3d4e5f6g7h8i9j0k1l2")),
            ("url: postgres://app:app@db/app", Some("postgres://app:app@db/app")),
            ("URL=http://localhost:3000/api", None),
            ("DB_PASSWORD=postgres", None),
            ("AUTH_MODE=session", None),
            ("NODE_ENV=development", None),
            ("HOST=db.example.test:5432", None),
            ("TITLE=\"The shop next door\"", None),
        ] {
            assert_eq!(super::secrets_in(line).first().copied(), secret, "{line}");
        }
    }
}
