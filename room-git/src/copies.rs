//! The untracked files that the owner has each checkout get.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use bstr::{BString, ByteSlice};

use crate::Result;
use crate::host::Host;
use crate::project::BUILD_FOLDERS;
use crate::run::fields;
use crate::secrets::{SHORTEST, setting};

/// A larger file is copied as it is.
const LARGEST_SEARCHED: u64 = 16 << 20;

pub fn is_built(path: &[u8]) -> bool {
    path.split_str("/").any(|part| BUILD_FOLDERS.iter().any(|name| name.as_bytes() == part))
}

/// Whether the way to a path has only real folders. A commit or an agent may have put a link there.
pub fn is_within(path: &Path, checkout: &Path) -> bool {
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != checkout);
    folders.all(|folder| folder.symlink_metadata().map_or(true, |found| found.is_dir()))
}

impl Host {
    pub async fn copies(&self) -> Result<Vec<BString>> {
        if self.options.copy.is_empty() {
            return Ok(Vec::new());
        }
        let globs = self.options.copy.iter().map(|glob| glob.trim_start_matches("./").trim_matches('/'));
        let globs = globs.flat_map(|glob| [format!(":(glob){glob}"), format!(":(glob){glob}/**")]);
        let list =
            self.git(&["ls-files", "-z", "--others", "--"]).args(globs).args(self.except(&self.options.data));
        Ok(fields(&list.bytes().await?).filter(|path| !path.ends_with(b"/")).map(BString::from).collect())
    }

    /// Copies one file into a checkout in which nothing is running.
    pub fn copy(&self, path: &Path, checkout: &Path) -> io::Result<()> {
        let (from, to) = (self.root().join(path), checkout.join(path));
        if !is_within(&to, checkout) || to.is_dir() {
            return Ok(());
        }
        fs::create_dir_all(to.parent().unwrap_or(checkout))?;
        let _ = fs::remove_file(&to);
        if from.is_symlink() && is_built(path.as_os_str().as_encoded_bytes()) {
            return room_sandbox::symlink(&fs::read_link(from)?, &to);
        }
        if !from.canonicalize().is_ok_and(|real| real.is_file() && !real.starts_with(&self.options.data)) {
            return Ok(());
        }
        if from.metadata()?.len() > LARGEST_SEARCHED {
            return fs::copy(from, to).map(drop);
        }
        let mut content = fs::read(&from)?;
        if let Ok(text) = str::from_utf8(&content) {
            content = self.without_own_secrets(text).into_bytes();
        } else if self.holds_own_secret(&content) {
            return Ok(());
        }
        let mut file = File::create_new(&to)?;
        file.write_all(&content)?;
        file.set_permissions(from.metadata()?.permissions())
    }

    fn holds_own_secret(&self, bytes: &[u8]) -> bool {
        self.options.secrets.iter().any(|(_, value)| value.len() >= SHORTEST && bytes.contains_str(value))
    }

    fn without_own_secrets(&self, text: &str) -> String {
        let is_own = |line: &&str| {
            let is_named = setting(line.trim_start_matches([' ', '#'])).is_some_and(|(name, _)| {
                name.starts_with("ROOM_") || self.options.secrets.iter().any(|(own, _)| own == name)
            });
            is_named || self.holds_own_secret(line.as_bytes())
        };
        let several_lines = self.options.secrets.iter().filter(|(_, value)| value.contains('\n'));
        let text = several_lines.fold(text.to_owned(), |text, (_, value)| text.replace(value, ""));
        text.split_inclusive('\n').filter(|line| !is_own(line)).collect()
    }
}
