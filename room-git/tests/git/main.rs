//! `Git` against the real program. Tests that need no sandbox run without one.
#![cfg(unix)]

mod branch;
mod checkouts;
mod clones;
mod confined;
mod merging;
mod reuse;
mod rig;
mod shipping;
mod survey;
