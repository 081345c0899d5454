//! Off Linux no program has a server.

use std::ffi::OsString;
use std::path::Path;

use super::{Limits, Streams};
use crate::os::process::Exit;

#[derive(Debug)]
pub enum Servers {}

impl Servers {
    pub fn of_python(_: &[OsString]) -> Option<Self> {
        None
    }

    pub fn of_java(_: &[OsString], _: &[OsString], _: &OsString) -> Option<Self> {
        None
    }

    pub fn in_folder(self, _: &Path) -> Self {
        self
    }

    pub fn run(&self, _: &Streams<'_>, _: &Limits, _: &dyn Fn() -> bool) -> Option<Exit> {
        match *self {}
    }

    pub fn trace(&self, _: &Streams<'_>, _: &Path, _: &Limits) -> Option<Exit> {
        match *self {}
    }

    pub fn can_trace(&self) -> bool {
        match *self {}
    }
}
