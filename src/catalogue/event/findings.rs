//! What is wrong in an event's folder, and where.

use std::cell::RefCell;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something that the operator asked for is left out.
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// From the top of the event's folder.
    pub file: String,
    pub line: Option<usize>,
    pub severity: Severity,
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.file, self.message)
    }
}

#[derive(Default)]
pub(super) struct Findings(RefCell<Vec<Finding>>);

impl Findings {
    pub fn into_sorted(self) -> Vec<Finding> {
        let mut findings = self.0.into_inner();
        findings.sort();
        findings.dedup();
        findings
    }
}

/// A file or one of its lines, of which something can be said.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub findings: &'a Findings,
    pub file: &'a str,
    pub line: Option<usize>,
}

impl Place<'_> {
    pub fn error(self, message: impl ToString) {
        self.add(Severity::Error, message.to_string());
    }

    pub fn warn(self, message: impl ToString) {
        self.add(Severity::Warning, message.to_string());
    }

    /// A finding is one line of plain text, whatever it quotes.
    fn add(self, severity: Severity, message: String) {
        let [file, message] = [self.file, &message].map(|text| text.replace(char::is_control, " "));
        self.findings.0.borrow_mut().push(Finding { file, line: self.line, severity, message });
    }
}
