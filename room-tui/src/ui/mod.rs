pub mod composer;
pub mod diff;
pub mod text;
pub mod theme;
