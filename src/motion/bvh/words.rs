//! Splits a BVH header into words, and knows which line it is on.

use super::Fault;

pub struct Words<'a> {
    text: &'a str,
    lines: std::str::Lines<'a>,
    /// What is unread of the current line.
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines = text.lines();
        Self { rest: lines.next().unwrap_or_default(), text, lines, line: 1 }
    }

    pub fn read_so_far(&self) -> &'a str {
        &self.text[..self.rest.as_ptr().addr() - self.text.as_ptr().addr()]
    }

    pub fn fault(&self, reason: impl Into<String>) -> Fault {
        Fault { line: self.line, reason: reason.into() }
    }

    /// Braces and colons are words, with or without space around them.
    pub fn next(&mut self, wanted: &str) -> Result<&'a str, Fault> {
        while self.rest.trim_start().is_empty() {
            let line = self.lines.next();
            self.rest = line.ok_or_else(|| self.fault(format!("the file ends before {wanted}")))?;
            self.line += 1;
        }
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| c.is_whitespace() || "{}:".contains(c));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()).max(1));
        Ok(word)
    }

    pub fn expect(&mut self, keyword: &str) -> Result<(), Fault> {
        match self.next(&format!("`{keyword}`"))? {
            word if word.eq_ignore_ascii_case(keyword) => Ok(()),
            word => Err(self.fault(format!("expected `{keyword}`, found `{word:.40}`"))),
        }
    }

    pub fn label(&mut self, keyword: &str) -> Result<(), Fault> {
        self.expect(keyword)?;
        self.expect(":")
    }

    /// The rest of the line, up to a brace: a name may hold spaces, colons and keywords.
    pub fn name(&mut self) -> String {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find('{').unwrap_or(self.rest.len()));
        name.trim().into()
    }

    pub fn number(&mut self) -> Result<f32, Fault> {
        number(self.next("a number")?).map_err(|reason| self.fault(reason))
    }

    pub fn count(&mut self) -> Result<usize, Fault> {
        let word = self.next("a count")?;
        word.parse().map_err(|_| self.fault(format!("`{word}` is not a count")))
    }

    /// The lines after the current one that are not blank, with their numbers.
    pub fn into_lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        (self.line + 1..).zip(self.lines).filter(|(_, line)| !line.trim_start().is_empty())
    }
}

pub fn number(word: &str) -> Result<f32, String> {
    /// Beyond any length or angle, and small enough to be squared twice.
    const LARGEST: f32 = 1e8;
    let number = word.parse().ok().filter(|number: &f32| number.abs() < LARGEST);
    number.ok_or_else(|| format!("`{word}` is not a number"))
}
