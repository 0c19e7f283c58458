//! Step 3: the choice of one match a fragment that fits the sketch and joins up best (Viterbi).

use super::matching::Match;
use crate::motion::MotionError;

/// With a seed, each match's cost is raised by a random share of itself, up to this. That reorders
/// the good matches without ever favouring one that is several times worse.
const VARIETY: f32 = 1.0;
/// Dearer than any misfit, in rad² s.
const TAKEN: f32 = 100.0;

/// Which of the best paths to take.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    /// Counting from 1. The true second best differs from the best by a few frames in one fragment,
    /// which nobody could see. So each is the best that avoids the moments which those before it took.
    Ranked(usize),
    /// One of the nearly best.
    Seeded(u64),
}

/// The cheapest way to a match: its cost, and which match of the fragment before it comes by.
#[derive(Clone, Copy)]
struct Way {
    cost: f64,
    by: usize,
}

impl Choice {
    /// `joins[fragment][to][from]` is the cost of a join at the end of a fragment.
    pub(super) fn path(
        self,
        matches: &[Vec<Match>],
        joins: &[Vec<Vec<f32>>],
        frame_s: f32,
    ) -> Result<Vec<Match>, MotionError> {
        let mut matches = matches.to_vec();
        let rank = match self {
            Self::Ranked(rank) => rank,
            Self::Seeded(seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                matches
                    .iter_mut()
                    .flatten()
                    .for_each(|option| option.cost *= 1.0 + VARIETY * random.f32());
                1
            }
        };
        let mut found = 0;
        loop {
            let path = best(&matches, joins).ok_or(MotionError::TooLittleMocap)?;
            if path.iter().all(|chosen| chosen.cost >= TAKEN) {
                return Err(MotionError::TooFewPaths(found));
            }
            found += 1;
            if found >= rank {
                return Ok(path);
            }
            for (options, chosen) in matches.iter_mut().zip(&path) {
                let taken =
                    options.iter_mut().filter(|option| option.is_same_moment(chosen, frame_s));
                taken.for_each(|option| option.cost += TAKEN);
            }
        }
    }
}

/// `None` if a fragment has no match.
fn best(matches: &[Vec<Match>], joins: &[Vec<Vec<f32>>]) -> Option<Vec<Match>> {
    let mut ways: Vec<Vec<Way>> = Vec::with_capacity(matches.len());
    for (fragment, options) in matches.iter().enumerate() {
        let reach = |(to, option): (usize, &Match)| {
            let joined = ways.last().map_or(Some(Way { cost: 0.0, by: 0 }), |before| {
                cheapest(
                    before
                        .iter()
                        .zip(&joins[fragment - 1][to])
                        .map(|(way, join)| way.cost + f64::from(*join)),
                )
            })?;
            Some(Way { cost: joined.cost + f64::from(option.cost), ..joined })
        };
        ways.push(options.iter().enumerate().map(reach).collect::<Option<_>>()?);
    }

    let mut choice = cheapest(ways.last()?.iter().map(|way| way.cost))?.by;
    let mut path = Vec::with_capacity(matches.len());
    for (options, ways) in matches.iter().zip(&ways).rev() {
        path.push(options[choice]);
        choice = ways[choice].by;
    }
    path.reverse();
    Some(path)
}

fn cheapest(costs: impl Iterator<Item = f64>) -> Option<Way> {
    costs.enumerate().map(|(by, cost)| Way { cost, by }).min_by(|a, b| a.cost.total_cmp(&b.cost))
}

#[cfg(test)]
mod tests {
    use super::super::fragments::Span;
    use super::*;

    /// The clip chosen for each fragment, where a change of clip costs `join`.
    fn clips(costs: &[[f32; 2]], join: f32, rank: usize) -> Result<Vec<usize>, MotionError> {
        let span = Span { start: 0, end: 1 };
        let option = |(clip, &cost)| Match { fragment: span, clip, source: span, cost };
        let matches =
            Vec::from_iter(costs.iter().map(|row| row.iter().enumerate().map(option).collect()));
        let joins = vec![vec![vec![0.0, join], vec![join, 0.0]]; costs.len() - 1];
        Ok(Choice::Ranked(rank)
            .path(&matches, &joins, 0.1)?
            .iter()
            .map(|chosen| chosen.clip)
            .collect())
    }

    #[test]
    fn worse_match_is_taken_to_spare_a_bad_join() {
        let costs = [[1.0, 2.0], [5.0, 1.0], [1.0, 2.0]];
        assert_eq!(clips(&costs, 0.0, 1).unwrap(), [0, 1, 0]);
        assert_eq!(clips(&costs, 3.0, 1).unwrap(), [1, 1, 1]);
        assert_eq!(clips(&costs, 3.0, 2).unwrap(), [0, 0, 0]);
        assert!(matches!(clips(&costs, 3.0, 3), Err(MotionError::TooFewPaths(2))));
    }
}
