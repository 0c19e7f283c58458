//! Items that are grouped by a small number, such as a vertex, with a counting sort.

/// The items of each bucket keep their order.
pub struct Buckets<T> {
    /// Where each bucket begins, and where the last ends.
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Each item comes after its bucket, which is less than `count`.
    pub fn new(count: usize, items: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        items.clone().for_each(|(bucket, _)| starts[bucket + 2] += 1);
        for bucket in 2..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        // Filling a bucket moves its entry from its own start to that of the next.
        let mut sorted = vec![T::default(); starts[count + 1]];
        items.for_each(|(bucket, item)| {
            sorted[starts[bucket + 1]] = item;
            starts[bucket + 1] += 1;
        });
        starts.pop();
        Self { starts, items: sorted }
    }

    #[inline]
    pub fn of(&self, bucket: usize) -> &[T] {
        &self.items[self.starts[bucket]..self.starts[bucket + 1]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order_and_a_bucket_may_be_empty() {
        let buckets = Buckets::new(4, [(3, 'a'), (0, 'b'), (3, 'c'), (2, 'd')].into_iter());
        let found = [0, 1, 2, 3].map(|bucket| String::from_iter(buckets.of(bucket)));
        assert_eq!(found, ["b", "", "d", "ac"]);
    }
}
