//! Claude Code tells the model the e-mail address in its `.claude.json`, and fetches that address again whenever the
//! account there looks incomplete or old. So each process gets a new file, with a fresh account and no address.

use std::path::Path;
use std::{fs, io};

use jiff::Timestamp;
use room_sandbox::Environment;
use serde_json::{Value, json};

use crate::environment;

const FILE: &str = ".claude.json";

/// The user's own `.claude.json`, or null.
pub(super) struct Profile(Value);

impl Profile {
    pub(super) fn read(room: &Environment) -> Self {
        let folder = environment::path(room, "CLAUDE_CONFIG_DIR").or_else(|| environment::home(room));
        let bytes = folder.and_then(|folder| fs::read(folder.join(FILE)).ok()).unwrap_or_default();
        Self(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub(super) fn email(&self) -> Option<String> {
        self.0["oauthAccount"]["emailAddress"].as_str().map(String::from)
    }

    /// Writes the file for one process. The ids stay, so that the service sees the usual account and device.
    pub(super) fn write_without_address(&self, folder: &Path) -> io::Result<()> {
        let mut account =
            json!({ "profileFetchedAt": Timestamp::now().as_millisecond(), "ccOnboardingFlags": {} });
        for key in
            ["accountUuid", "organizationUuid", "billingType", "accountCreatedAt", "subscriptionCreatedAt"]
        {
            account[key] = self.0["oauthAccount"][key].as_str().unwrap_or_default().into();
        }
        let mut profile = json!({ "oauthAccount": account });
        if let Some(device) = self.0["userID"].as_str() {
            profile["userID"] = device.into();
        }
        fs::write(folder.join(FILE), profile.to_string())
    }
}
