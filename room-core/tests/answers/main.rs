mod format;
mod meaning;
mod routing;
mod search;
mod sheet;
