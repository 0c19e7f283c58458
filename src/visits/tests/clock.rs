//! Expiry under clocks that are right, and clocks that are not.

use super::*;

const YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);

#[test]
fn booth_that_ran_on_or_was_off_for_a_night_or_for_weeks_erases_as_it_promised() {
    for (is_off, span) in [(false, 25), (true, 25), (true, 8 * 7 * 24)] {
        let mut booth = Fixture::new();
        let visit = booth.keep();
        booth.restart_after(hours(1));
        assert_eq!(booth.expire().visits, [visit]);
        if is_off {
            booth.restart_after(hours(span))
        } else {
            booth.run_for(hours(span))
        }
        assert_eq!((booth.remaining().len(), booth.problems()), (0, String::new()));
    }
}

#[test]
fn year_ahead_closes_links_and_erases_nothing_until_the_clock_is_confirmed() {
    let mut booth = Fixture::new();
    let code = booth.keep().code;
    booth.restart_after(YEAR);
    booth.now.is_synchronised = true;
    for _ in 0..2 {
        assert_eq!(booth.expire().find(&code).unwrap().link, None);
        assert!(booth.problems().contains("the clock is 365 days later"), "{}", booth.problems());
        booth.restart_after(hours(1));
    }
    let meanwhile = booth.keep();
    assert_eq!(meanwhile.link, None);

    booth.store.confirm_clock(&booth.now, KEEP_HOURS).unwrap();
    assert_eq!((booth.remaining(), booth.problems()), (vec![meanwhile.code], String::new()));
}

#[test]
fn link_opens_again_when_a_wrong_clock_is_put_right() {
    for jump in [YEAR, hours(30), -hours(30), -50 * YEAR] {
        let mut booth = Fixture::new();
        let visit = booth.keep();
        booth.now.wall += jump;
        assert_eq!(booth.expire().find(&visit.code).unwrap().link, None);
        booth.run_for(hours(1));
        booth.now.wall -= jump;
        assert_eq!((booth.expire().visits, booth.problems()), (vec![visit], String::new()));
    }
}

#[test]
fn under_a_wrong_clock_a_visit_is_erased_once_its_time_has_really_run() {
    for jump in [YEAR, -YEAR] {
        let mut booth = Fixture::new();
        booth.keep();
        booth.restart_after(jump);
        booth.keep();
        booth.run_for(hours(12));
        booth.expire();
        booth.restart_after(hours(0));
        booth.expire();
        booth.run_for(hours(11));
        assert_eq!(booth.remaining().len(), 2);
        booth.run_for(hours(1));
        assert_eq!(booth.remaining().len(), 0);
    }
}

#[test]
fn visit_saved_in_1970_gets_its_whole_time_once_the_clock_is_set() {
    for is_confirmed in [false, true] {
        let mut booth = Fixture::new();
        let today = std::mem::replace(&mut booth.now.wall, Timestamp::UNIX_EPOCH);
        let code = booth.keep().code;
        assert!(booth.store.confirm_clock(&booth.now, KEEP_HOURS).is_err());
        booth.run_for(hours(2));
        booth.now.wall = today;
        assert!(booth.problems().contains(&format!("{code} was saved under a wrong clock")));
        if is_confirmed {
            booth.store.confirm_clock(&booth.now, KEEP_HOURS).unwrap();
            assert_eq!(booth.problems(), "");
        }
        booth.restart_after(hours(21));
        assert_eq!(booth.remaining(), [code]);
        booth.run_for(hours(1));
        assert_eq!(booth.remaining().len(), 0);
    }
}

#[test]
fn time_server_that_steps_the_clock_erases_only_what_is_really_old() {
    let mut booth = Fixture::new();
    booth.keep();
    // A board with no battery starts at the time that it stopped.
    booth.run_for(hours(1));
    booth.expire();
    booth.restart_after(hours(0));
    let new = booth.keep();
    booth.now.wall += hours(48);
    booth.now.is_synchronised = true;
    assert_eq!(booth.remaining(), [new.code]);
}

#[test]
fn folder_of_the_first_release_is_judged_by_its_files_times() {
    let released = || {
        let booth = Fixture::new();
        booth.plant("BBBBBB", booth.now.wall - hours(25));
        booth.plant("CCCCCC", booth.now.wall);
        booth.plant("DDDDDD", Timestamp::UNIX_EPOCH);
        booth
    };
    assert_eq!(released().remaining(), ["CCCCCC", "DDDDDD"]);
    let mut ahead = released();
    ahead.now.wall += YEAR;
    assert_eq!(ahead.remaining(), ["CCCCCC", "DDDDDD"]);
    assert!(ahead.problems().contains("later than expected"));
}

#[test]
fn empty_booth_comes_out_of_storage_without_a_question() {
    let mut booth = Fixture::new();
    booth.expire();
    booth.restart_after(YEAR);
    assert!(booth.keep().link.is_some());
    assert_eq!(booth.problems(), "");
}
