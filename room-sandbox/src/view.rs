//! The part of the file system that one program sees, whichever system enforces it.
//!
//! Rules are kept by real path, and the links that lead there are kept beside them. So nothing hidden can be reached
//! by a second name.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// As in Linux.
const MOST_LINKS: usize = 40;

/// What a path is to the program. It holds for all below, down to the next rule.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Access {
    /// Nothing of the real one shows.
    Empty,
    Read,
    Write,
    /// A file with this text in place of its own.
    Text(String),
    /// A folder whose writes go to the cell's cache.
    Cached(Base),
    Link(PathBuf),
}

/// How much a cached folder needs what the real one holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Base {
    /// It must not show: it may hold logins.
    Never,
    /// Downloads, which can be made again. Without overlays the folder starts empty.
    Useful,
    /// Installed programs. Without overlays the folder is read-only.
    Needed,
}

/// Of two rules for one path, the higher rank holds, or else the later.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Rank {
    /// Void under a hidden path, and through a link there: a job may have landed that link.
    Shared,
    Hidden,
    Cell,
}

#[derive(Default)]
pub(crate) struct View {
    rules: BTreeMap<PathBuf, (Access, Rank)>,
    hidden: Vec<PathBuf>,
    /// An earlier program could write here, so no link in them is followed.
    distrusted: Vec<PathBuf>,
}

/// A real path, and each link on the way to it with its target.
type Route = (PathBuf, Vec<(PathBuf, PathBuf)>);

impl View {
    pub(crate) fn distrusting<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> Self {
        Self { distrusted: folders.filter_map(|path| Some(route(path)?.0)).collect(), ..Self::default() }
    }

    /// Must come before the shared rules that it is to void.
    pub(crate) fn hide(&mut self, path: &Path) {
        let Some((real, _)) = route(path) else { return };
        self.insert(real.clone(), Access::Empty, Rank::Hidden);
        self.hidden.push(real);
    }

    /// Does nothing if the path is missing, unless it is a cache, which can start empty.
    pub(crate) fn add(&mut self, path: &Path, access: Access, rank: Rank) {
        let Some((real, links)) = self.trusted_route(path) else { return };
        let can_start_empty = matches!(access, Access::Cached(Base::Never | Base::Useful) | Access::Empty);
        let is_hidden = |path: &PathBuf| self.hidden.iter().any(|hidden| path.starts_with(hidden));
        let is_void =
            rank == Rank::Shared && (is_hidden(&real) || links.iter().any(|(link, _)| is_hidden(link)));
        if !is_void && (can_start_empty || real.exists()) {
            self.insert_links(links);
            self.insert(real, access, rank);
        }
    }

    /// Makes a path readable, and leaves it as it is if it already shows.
    pub(crate) fn reveal(&mut self, path: &Path, rank: Rank) {
        match self.trusted_route(path) {
            Some((real, links)) if self.shows(&real) => self.insert_links(links),
            _ => self.add(path, Access::Read, rank),
        }
    }

    /// The rules that change something, each after those above it.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Path, &Access)> {
        let all = self.rules.iter().map(|(path, (access, _))| (path.as_path(), access));
        all.filter(|(path, access)| match access {
            Access::Empty => self.shows_above(path) && path.exists(),
            Access::Link(_) => !self.shows_above(path),
            Access::Read => path.parent().and_then(|parent| self.access(parent)) != Some(access),
            // A missing folder cannot be made inside a real one.
            Access::Cached(_) => {
                path.ancestors().find(|one| one.exists()).is_some_and(|one| one == *path || !self.shows(one))
            }
            Access::Write | Access::Text(_) => true,
        })
    }

    /// Whether `path` exists, and the program finds it by that name.
    pub(crate) fn reaches(&self, path: &Path) -> bool {
        route(path).is_some_and(|(real, links)| {
            real.exists() && self.shows(&real) && links.iter().all(|(link, _)| self.shows(link))
        })
    }

    /// Whether the real contents of the folder that holds `real` show.
    pub(crate) fn shows_above(&self, real: &Path) -> bool {
        real.parent().is_some_and(|parent| self.shows(parent))
    }

    fn shows(&self, real: &Path) -> bool {
        !matches!(self.access(real), None | Some(Access::Empty | Access::Cached(Base::Never)))
    }

    fn access(&self, real: &Path) -> Option<&Access> {
        real.ancestors().find_map(|one| self.rules.get(one)).map(|(access, _)| access)
    }

    fn trusted_route(&self, path: &Path) -> Option<Route> {
        let is_planted = |link: &Path| self.distrusted.iter().any(|folder| link.starts_with(folder));
        route(path).filter(|(_, links)| !links.iter().any(|(link, _)| is_planted(link)))
    }

    fn insert_links(&mut self, links: Vec<(PathBuf, PathBuf)>) {
        for (link, target) in links {
            self.insert(link, Access::Link(target), Rank::Shared);
        }
    }

    fn insert(&mut self, real: PathBuf, access: Access, rank: Rank) {
        if self.rules.get(&real).is_none_or(|(_, held)| rank >= *held) {
            self.rules.insert(real, (access, rank));
        }
    }
}

/// Resolves `path` as the system would, except that its end need not exist. None if it is empty or loops.
fn route(path: &Path) -> Option<Route> {
    let mut route = Route::default();
    follow(&std::path::absolute(path).ok()?, &mut route)?;
    Some(route)
}

fn follow(path: &Path, route: &mut Route) -> Option<()> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = route.0.pop(),
            _ => {
                route.0.push(part);
                let Ok(target) = fs::read_link(&route.0) else { continue };
                if route.1.len() == MOST_LINKS {
                    return None;
                }
                route.1.push((route.0.clone(), target.clone()));
                route.0.pop();
                follow(&target, route)?;
            }
        }
    }
    Some(())
}
