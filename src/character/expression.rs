//! ARKit's 52 expressions, by Apple's names for them.

use std::ops::{Index, IndexMut};

use crate::pack::EXPRESSIONS;

pub const COUNT: usize = 52;

/// How strongly a face shows each expression, from 0 to 1, in the order of [`EXPRESSIONS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expression(pub [f32; COUNT]);

impl Expression {
    pub const NEUTRAL: Self = Self([0.0; COUNT]);

    /// The number and the strength of each expression that shows at all.
    pub fn shown(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.into_iter().enumerate().filter(|(_, strength)| *strength != 0.0)
    }
}

/// Panics on a name that is no expression's.
pub fn number(name: &str) -> usize {
    EXPRESSIONS.iter().position(|known| known == name).expect("one of ARKit's names")
}

impl Index<&str> for Expression {
    type Output = f32;

    fn index(&self, name: &str) -> &f32 {
        &self.0[number(name)]
    }
}

impl IndexMut<&str> for Expression {
    fn index_mut(&mut self, name: &str) -> &mut f32 {
        &mut self.0[number(name)]
    }
}
