//! Works out what the client's report counts, from each change of the flow's state.

use super::{Flow, FlowCommand, State};
use crate::scan::Refusal;
use crate::visits::{Counter, Measure};

#[derive(Default)]
pub struct Tally {
    before: State,
    was_rehearsal: bool,
    /// Of the visitor's first touch.
    began_s: f64,
}

impl Tally {
    /// To be called after each update of the `flow`, with the command that it returned.
    pub fn note(&mut self, flow: &Flow, command: Option<&FlowCommand>) -> Vec<(Measure, u32)> {
        let before = std::mem::replace(&mut self.before, flow.state.clone());
        let was_rehearsal = std::mem::replace(&mut self.was_rehearsal, flow.is_rehearsal);
        if before.is_between_visits() {
            self.began_s = flow.now_s;
        }
        let Some(&FlowCommand::Count(counter)) = command else {
            let has_timed_out = before == State::Consent && flow.state == State::Attract;
            return Vec::from_iter(
                (has_timed_out && !was_rehearsal).then_some((Measure::LeftAtConsent, 1)),
            );
        };
        let detail = match (counter, &flow.state) {
            (Counter::Kept, _) => {
                Some((Measure::KeptSeconds, (flow.now_s - self.began_s).round() as u32))
            }
            (Counter::Left, _) => Some((where_left(&before), 1)),
            (Counter::Refused, State::Refused(refusal)) => Some((why_refused(*refusal), 1)),
            _ => None,
        };
        [(counter.measure(), 1)].into_iter().chain(detail).collect()
    }
}

fn where_left(state: &State) -> Measure {
    match state {
        State::Positioning(_) | State::Countdown => Measure::LeftPositioning,
        State::Scanning { .. } | State::Building => Measure::LeftScanning,
        State::Refused(_) => Measure::LeftAfterRefusal,
        _ => Measure::LeftChoosing,
    }
}

fn why_refused(refusal: Refusal) -> Measure {
    match refusal {
        Refusal::NoFace => Measure::RefusedNoFace,
        Refusal::LeftEarly => Measure::RefusedLeftEarly,
        Refusal::TooLittleSeen => Measure::RefusedTooLittleSeen,
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Action, FlowEvent, KeptVisit, VisitEvent};
    use super::*;

    #[test]
    fn report_has_where_people_leave_why_a_scan_is_refused_and_how_long_a_visit_took() {
        let (mut flow, mut tally, mut counted) = (Flow::default(), Tally::default(), Vec::new());
        let mut step = |update: &dyn Fn(&mut Flow) -> Option<FlowCommand>| {
            let command = update(&mut flow);
            counted.extend(tally.note(&flow, command.as_ref()));
        };
        let arrive = |flow: &mut Flow, state: State, event: VisitEvent| {
            flow.state = state;
            flow.handle(FlowEvent::Visit(flow.visit, event))
        };
        step(&|flow| flow.act(Action::Begin));
        step(&|flow| flow.tick(100.0));
        for action in [Action::Begin, Action::Agree, Action::Cancel, Action::Begin] {
            step(&|flow| flow.act(action));
        }
        step(&|flow| arrive(flow, State::Building, VisitEvent::Refused(Refusal::TooLittleSeen)));
        step(&|flow| flow.tick(125.0));
        let kept = KeptVisit { code: "BCD346".into(), link: None };
        step(&|flow| arrive(flow, State::Saving, VisitEvent::Saved(Ok(kept.clone()))));
        for action in [Action::Done, Action::OpenPanel, Action::Rehearse] {
            step(&|flow| flow.act(action));
        }
        step(&|flow| flow.tick(200.0));

        use Measure::*;
        let once =
            [LeftAtConsent, Agreed, Left, LeftPositioning, Refused, RefusedTooLittleSeen, Kept];
        assert_eq!(counted, [&once.map(|measure| (measure, 1))[..], &[(KeptSeconds, 25)]].concat());
    }
}
