//! What runs unit tests for one submission, so that each tool starts once.

use super::java::Junit;
use super::machine::Machine;

pub struct Testers<'a> {
    pub machine: &'a Machine,
    pub junit: Junit<'a>,
}

impl<'a> Testers<'a> {
    pub fn new(machine: &'a Machine) -> Testers<'a> {
        Testers { machine, junit: Junit::new(machine) }
    }
}
