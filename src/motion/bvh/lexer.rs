//! Splits a BVH header into tokens, and tracks the line number for error messages.

use super::SyntaxError;

/// A cursor in the text of a BVH file.
pub struct Lexer<'a> {
    text: &'a str,
    lines: std::str::Lines<'a>,
    /// What is unread of the current line.
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines = text.lines();
        Self { rest: lines.next().unwrap_or_default(), text, lines, line: 1 }
    }

    /// The text before the cursor.
    pub fn read_so_far(&self) -> &'a str {
        &self.text[..self.rest.as_ptr().addr() - self.text.as_ptr().addr()]
    }

    /// An error on the current line.
    pub fn error(&self, reason: impl Into<String>) -> SyntaxError {
        SyntaxError { line: self.line, reason: reason.into() }
    }

    /// Reads a token. Braces and colons are tokens even with no space around them. `wanted`
    /// describes the token, for the message if the file ends first.
    pub fn next(&mut self, wanted: &str) -> Result<&'a str, SyntaxError> {
        while self.rest.trim_start().is_empty() {
            let line = self.lines.next();
            self.rest = line.ok_or_else(|| self.error(format!("the file ends before {wanted}")))?;
            self.line += 1;
        }
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| c.is_whitespace() || "{}:".contains(c));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()).max(1));
        Ok(word)
    }

    /// Reads a keyword, in any case.
    pub fn expect(&mut self, keyword: &str) -> Result<(), SyntaxError> {
        match self.next(&format!("`{keyword}`"))? {
            word if word.eq_ignore_ascii_case(keyword) => Ok(()),
            word => Err(self.error(format!("expected `{keyword}`, found `{word:.40}`"))),
        }
    }

    /// Reads a keyword and the colon after it.
    pub fn label(&mut self, keyword: &str) -> Result<(), SyntaxError> {
        self.expect(keyword)?;
        self.expect(":")
    }

    /// Reads a joint's name: the rest of the line, up to a brace. It may hold spaces, colons and
    /// keywords.
    pub fn name(&mut self) -> String {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find('{').unwrap_or(self.rest.len()));
        name.trim().into()
    }

    pub fn number(&mut self) -> Result<f32, SyntaxError> {
        number(self.next("a number")?).map_err(|reason| self.error(reason))
    }

    pub fn count(&mut self) -> Result<usize, SyntaxError> {
        let word = self.next("a count")?;
        word.parse().map_err(|_| self.error(format!("`{word}` is not a count")))
    }

    /// The lines after the current one that are not blank, with their numbers.
    pub fn into_lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        (self.line + 1..).zip(self.lines).filter(|(_, line)| !line.trim_start().is_empty())
    }
}

/// Parses a finite number of a plausible size.
pub fn number(word: &str) -> Result<f32, String> {
    /// This is larger than any real length or angle, and its fourth power still fits in an `f32`.
    const MAX_MAGNITUDE: f32 = 1e8;
    let number = word.parse().ok().filter(|number: &f32| number.abs() < MAX_MAGNITUDE);
    number.ok_or_else(|| format!("`{word}` is not a number"))
}
