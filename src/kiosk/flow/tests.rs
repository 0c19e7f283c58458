use std::collections::HashSet;
use std::mem::discriminant;

use strum::{EnumCount, IntoEnumIterator};

use super::*;

impl Flow {
    fn report(&mut self, event: VisitEvent) -> Option<FlowCommand> {
        self.handle(FlowEvent::Visit(self.visit, event))
    }
}

fn kept() -> KeptVisit {
    KeptVisit { code: "BCD346".into(), link: None }
}

#[test]
fn holding_still_starts_the_countdown_and_moving_stops_it() {
    let mut flow = Flow { starts_by_itself: true, ..Flow::at(State::Positioning(Hint::HoldStill)) };
    assert!(!flow.allows(Action::Start));
    for (time_s, hint, state) in [
        (5.0, Hint::Ready, State::Positioning(Hint::Ready)),
        (6.0, Hint::Ready, State::Positioning(Hint::Ready)),
        (6.6, Hint::HoldStill, State::Countdown),
        (7.0, Hint::MoveBack, State::Positioning(Hint::MoveBack)),
        (8.0, Hint::Ready, State::Positioning(Hint::Ready)),
        (9.6, Hint::Ready, State::Countdown),
        (12.7, Hint::Ready, State::Scanning { cue: Cue::default(), done: 0.0 }),
    ] {
        assert_eq!(flow.tick(time_s), None);
        assert_eq!(flow.report(VisitEvent::Hint(hint)), None);
        assert_eq!(flow.state, state, "{time_s}");
    }
}

#[test]
fn face_is_hidden_soon_after_its_owner_leaves_and_only_the_camera_brings_it_back() {
    let mut flow = Flow::at(State::Showing(None));
    _ = flow.report(VisitEvent::Presence(Presence::Nobody));
    _ = flow.tick(1.1);
    assert!(flow.is_face_hidden());
    _ = flow.report(VisitEvent::Presence(Presence::Visitor));
    assert!(!flow.is_face_hidden());

    _ = flow.report(VisitEvent::Presence(Presence::Nobody));
    _ = flow.tick(5.0);
    flow.note_input();
    _ = flow.handle(FlowEvent::CameraLost(String::new()));
    assert!(flow.is_face_hidden());
    assert_eq!(flow.act(Action::Keep), None);
    assert_eq!(flow.tick(21.2), Some(FlowCommand::Count(Counter::Left)));
    assert_eq!(flow.state, State::Attract);
}

#[test]
fn stranger_sees_nothing_and_can_only_make_way_for_their_own_visit() {
    for state in [State::Showing(None), State::Kept(kept())] {
        let mut flow = Flow::at(state.clone());
        _ = flow.tick(1.0);
        _ = flow.report(VisitEvent::Presence(Presence::Stranger));
        _ = flow.report(VisitEvent::Presence(Presence::Nobody));
        assert!(flow.is_face_hidden() && flow.is_code_hidden());
        assert_eq!(
            flow.allows(Action::Done),
            state.is_kept(),
            "a passer-by may not discard a scan"
        );
        _ = flow.tick(5.1);
        assert_eq!(
            Vec::from_iter(Action::iter().filter(|action| flow.allows(*action))),
            [Action::Done]
        );
        _ = flow.report(VisitEvent::Presence(Presence::Visitor));
        assert!(!flow.is_face_hidden() && !flow.is_code_hidden() && flow.state == state);
    }
}

#[test]
fn portrait_is_taken_only_of_a_visitor_who_is_seen_as_the_countdown_ends() {
    let posing = |last_seen: Presence| {
        let mut flow = Flow::at(State::Showing(None));
        assert_eq!(flow.act(Action::Keep), None);
        assert_eq!(flow.tick(2.9), None);
        _ = flow.report(VisitEvent::Presence(last_seen));
        let commands = [3.1, 4.0].map(|time_s| flow.tick(time_s));
        (flow.state.clone(), commands == [Some(FlowCommand::Keep(flow.visit)), None])
    };
    assert_eq!(posing(Presence::Visitor), (State::Saving, true));
    assert_eq!(posing(Presence::Nobody), (State::Showing(None), false));
    assert_eq!(posing(Presence::Stranger), (State::Showing(None), false));
}

#[test]
fn whoever_comes_after_a_gap_before_the_scan_is_asked_for_their_own_consent() {
    let after_gap = |has_arrived: bool, gap_s: f64| {
        let mut flow = Flow::at(State::Positioning(Hint::NoFace));
        if has_arrived {
            _ = flow.report(VisitEvent::Presence(Presence::Visitor));
        }
        _ = flow.report(VisitEvent::Presence(Presence::Nobody));
        _ = flow.tick(gap_s);
        _ = flow.report(VisitEvent::Presence(Presence::Visitor));
        flow.state == State::Consent
    };
    assert_eq!(
        [after_gap(true, 2.5), after_gap(true, 1.0), after_gap(false, 9.0)],
        [true, false, false]
    );

    let mut flow = Flow::at(State::Building);
    _ = flow.report(VisitEvent::Refused(Refusal::LeftEarly));
    _ = flow.act(Action::Retake);
    assert_eq!(flow.state, State::Consent);
}

#[test]
fn code_stays_for_as_long_as_its_visitor_does() {
    let mut flow = Flow::at(State::Kept(kept()));
    for second in 1..1000 {
        _ = flow.report(VisitEvent::Presence(Presence::Visitor));
        _ = flow.tick(second.into());
        assert!(flow.state.is_kept() && !flow.is_code_hidden() && flow.timeout_warning().is_none());
    }
}

#[test]
fn every_timeout_is_warned_of() {
    let states = [
        State::Consent,
        State::Positioning(Hint::NoFace),
        State::Refused(Refusal::NoFace),
        State::Showing(None),
        State::Confirming { question: Question::Discard, is_yes_marked: false },
        State::Kept(kept()),
        State::Deleted,
        State::Failed(String::new()),
        State::Operator,
    ];
    for (state, presence) in
        states.iter().flat_map(|state| [(state, Presence::Visitor), (state, Presence::Nobody)])
    {
        let mut flow = Flow::at(state.clone());
        _ = flow.report(VisitEvent::Presence(presence));
        let mut warned_s = 0;
        while flow.state != State::Attract {
            warned_s = flow.timeout_warning().map_or(0, |_| warned_s + 1);
            _ = flow.tick(flow.now_s + 1.0);
        }
        assert!(warned_s >= if *state == State::Deleted { 4 } else { 10 }, "{state:?}");
    }
}

#[test]
fn code_is_not_shown_to_someone_who_left_while_it_was_made() {
    let mut flow = Flow::at(State::Saving);
    _ = flow.report(VisitEvent::Presence(Presence::Nobody));
    _ = flow.tick(0.5);
    _ = flow.report(VisitEvent::Saved(Ok(kept())));
    assert!(flow.is_code_hidden());

    _ = flow.report(VisitEvent::Presence(Presence::Visitor));
    _ = flow.tick(1.0);
    _ = flow.report(VisitEvent::Presence(Presence::Nobody));
    _ = flow.tick(3.5);
    assert!(!flow.is_code_hidden(), "the visitor may lean out of view for a moment");
    _ = flow.tick(4.1);
    assert!(flow.is_code_hidden());
}

#[test]
fn event_about_an_earlier_visit_is_dropped() {
    let mut flow = Flow::at(State::Refused(Refusal::NoFace));
    let earlier = flow.visit;
    _ = flow.act(Action::Retake);
    _ = flow.handle(FlowEvent::Visit(earlier, VisitEvent::Failed(String::new())));
    assert_eq!(flow.state, State::Positioning(Hint::NoFace));
}

/// Whatever happens in whatever order.
#[test]
fn nothing_is_watched_kept_or_deleted_unasked_and_the_booth_always_comes_round() {
    let actions = Vec::from_iter(Action::iter());
    let events = [
        VisitEvent::Hint(Hint::Ready),
        VisitEvent::ScanProgress { cue: Cue::LookUp, done: 0.5 },
        VisitEvent::ScanEnded,
        VisitEvent::Refused(Refusal::LeftEarly),
        VisitEvent::AvatarBuilt,
        VisitEvent::Presence(Presence::Nobody),
        VisitEvent::Presence(Presence::Stranger),
        VisitEvent::Presence(Presence::Visitor),
        VisitEvent::Presence(Presence::Visitor),
        VisitEvent::Saved(Ok(kept())),
        VisitEvent::Saved(Err("full".into())),
        VisitEvent::Deleted(Ok(())),
        VisitEvent::Deleted(Err("read-only".into())),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut reached = HashSet::new();
    let mut saves = 0;
    let mut deletions = 0;
    for _ in 0..30_000 {
        let mut flow = Flow::default();
        let mut has_agreed = false;
        for _ in 0..random.u32(..300) {
            let before = flow.state.clone();
            let was_hidden = flow.is_face_hidden();
            let was_rehearsal = flow.is_rehearsal();
            let mut action = None;
            let command = match random.u16(..300) {
                0 => flow.handle(FlowEvent::CameraLost(String::new())),
                1 => flow.handle(FlowEvent::OutOfOrder(String::new())),
                2 => flow.report(VisitEvent::Failed(String::new())),
                3..12 => flow.handle(FlowEvent::CameraBack),
                12..21 => flow.handle(FlowEvent::InOrder),
                21..45 => flow.tick(flow.now_s + 3.0),
                45..90 => {
                    // Without a visitor who mostly goes on, the later states would be too rare.
                    let exits = [Action::Decline, Action::Cancel, Action::OpenPanel];
                    let goes_on = |action: &Action| flow.allows(*action) && !exits.contains(action);
                    action = random.choice(Vec::from_iter(Action::iter().filter(goes_on)));
                    action.and_then(|action| flow.act(action))
                }
                90..140 => flow.act(*action.insert(actions[random.usize(..actions.len())])),
                _ => flow.report(events[random.usize(..events.len())].clone()),
            };
            reached.insert(discriminant(&flow.state));

            let is_watching = flow.state.capture_mode() != CaptureMode::Off;
            has_agreed |= action == Some(Action::Agree) && before == State::Consent;
            has_agreed &= is_watching;
            assert!(has_agreed || !is_watching);
            assert!(!was_rehearsal || matches!(command, None | Some(FlowCommand::Discard(_))));
            match command {
                Some(FlowCommand::Keep(_)) => {
                    assert!(before == State::Posing && flow.attendance.absent_since_s.is_none());
                    saves += 1;
                }
                Some(FlowCommand::Discard(_)) if was_rehearsal && before == State::Posing => {}
                Some(FlowCommand::Discard(_) | FlowCommand::Delete(..)) => {
                    assert!(action == Some(Action::Confirm) && !was_hidden);
                    assert!(matches!(before, State::Confirming { .. }));
                    deletions += usize::from(before.is_kept());
                }
                Some(FlowCommand::Count(_)) | None => {}
            }
            if flow.state == State::Posing && before != State::Posing {
                assert!(action == Some(Action::Keep) && !was_hidden);
            }
            if flow.state == State::Deleted {
                assert!(matches!(before, State::Deleting | State::Deleted));
            }
        }
        _ = flow.tick(flow.now_s + COUNTDOWN_S);
        _ = flow.report(VisitEvent::Saved(Err(String::new())));
        _ = flow.report(VisitEvent::Deleted(Ok(())));
        _ = flow.handle(FlowEvent::CameraBack);
        _ = flow.handle(FlowEvent::InOrder);
        _ = flow.tick(flow.now_s + 121.0);
        assert!(flow.state == State::Attract && !flow.is_rehearsal());
    }
    assert_eq!(reached.len(), State::COUNT, "{reached:?}");
    assert!(saves > 10 && deletions > 10, "{saves} saves, {deletions} deletions");
}
