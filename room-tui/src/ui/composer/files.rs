//! Files of this machine that a word may mean.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use ignore::WalkBuilder;

/// Files and folders looked at in one listing, which bounds a home folder.
const MAX_ENTRIES: usize = 20_000;
const MAX_MATCHES: usize = 50;
/// How long the key that starts a listing waits for it. Most projects are listed by then.
const PATIENCE: Duration = Duration::from_millis(8);

pub struct Files {
    root: PathBuf,
    listing: Option<Listing>,
}

/// Its thread stops when it is dropped.
struct Listing {
    /// As typed. Empty for the whole tree under the working directory.
    folder: String,
    /// A folder's ends with a slash.
    paths: Vec<String>,
    more: Option<Receiver<String>>,
}

impl Files {
    pub fn new(root: PathBuf) -> Self {
        Self { root, listing: None }
    }

    pub fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.root.join(path),
        }
    }

    /// The next search lists afresh.
    pub fn forget(&mut self) {
        self.listing = None;
    }

    pub fn is_listing(&self) -> bool {
        self.listing.as_ref().is_some_and(|listing| listing.more.is_some())
    }

    /// The best first, among those listed so far.
    pub fn matching(&mut self, word: &str) -> Vec<String> {
        let is_path = ["./", "../", "~/", "/"].iter().any(|start| word.starts_with(start));
        let (folder, query) = word.split_at(word.rfind('/').filter(|_| is_path).map_or(0, |at| at + 1));
        let kept = self.listing.take().filter(|listing| listing.folder == folder);
        let listing = kept.unwrap_or_else(|| Listing::start(folder, self.resolve(folder)));
        let listing = self.listing.insert(listing);
        listing.catch_up();

        let query = query.to_lowercase();
        let shown = listing.paths.iter().filter(|path| !path.starts_with('.') || !query.is_empty());
        let mut ranked: Vec<_> = shown.filter_map(|path| Some((rank(path, &query)?, path))).collect();
        if ranked.len() > MAX_MATCHES {
            ranked.select_nth_unstable(MAX_MATCHES);
            ranked.truncate(MAX_MATCHES);
        }
        ranked.sort();
        ranked.into_iter().map(|(_, path)| format!("{folder}{path}")).collect()
    }
}

impl Listing {
    fn start(folder: &str, root: PathBuf) -> Self {
        let (is_tree, (found, more)) = (folder.is_empty(), mpsc::channel());
        // Without a thread, the listing is empty.
        _ = std::thread::Builder::new()
            .name("files".into())
            .spawn(move || walk(&root, is_tree).try_for_each(|path| found.send(path)));
        let deadline = Instant::now() + PATIENCE;
        let next = || more.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        Self { folder: folder.into(), paths: std::iter::from_fn(next).collect(), more: Some(more) }
    }

    fn catch_up(&mut self) {
        while let Some(more) = &self.more {
            match more.try_recv() {
                Ok(path) => self.paths.push(path),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.more = None,
            }
        }
    }
}

/// A tree's files without the hidden and the ignored, or all that is in one folder.
fn walk(root: &Path, is_tree: bool) -> impl Iterator<Item = String> {
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(is_tree).require_git(false).max_depth((!is_tree).then_some(1));
    builder.build().take(MAX_ENTRIES).flatten().filter(|entry| entry.depth() > 0).filter_map(move |entry| {
        let path = entry.path().strip_prefix(root).ok()?.to_str()?;
        let is_folder = entry.file_type()?.is_dir() || (entry.path_is_symlink() && entry.path().is_dir());
        if is_folder { (!is_tree).then(|| format!("{path}/")) } else { Some(path.into()) }
    })
}

/// Lower is better: the start of the name, within the name, within the path, then scattered letters.
fn rank(path: &str, query: &str) -> Option<(u8, usize)> {
    if query.is_empty() {
        return Some((0, path.trim_end_matches('/').matches('/').count()));
    }
    let path = path.to_lowercase();
    let is_scattered_in = |text: &str| {
        let mut letters = text.chars();
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    if !is_scattered_in(&path) {
        return None;
    }
    let name = path.trim_end_matches('/').rsplit('/').next()?;
    let tests = [name.starts_with(query), name.contains(query), path.contains(query), is_scattered_in(name)];
    Some((tests.iter().take_while(|passes| !**passes).count() as u8, path.len()))
}
