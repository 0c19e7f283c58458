//! A picture that is kept compressed while nobody uses it.
//!
//! The textures of all the garments would take 300 MB with their copies on the graphics device. They are
//! mostly flat colour, so they pack well, and unpack in a small part of the time that painting takes.

use std::sync::{Arc, Weak};

use image::RgbaImage;
use parking_lot::Mutex;

pub struct PackedImage {
    size: (u32, u32),
    lz4: Box<[u8]>,
    unpacked: Mutex<Weak<RgbaImage>>,
}

impl PackedImage {
    pub fn new(picture: &RgbaImage) -> Self {
        let lz4 = lz4_flex::block::compress(picture.as_raw()).into_boxed_slice();
        Self { size: picture.dimensions(), lz4, unpacked: Mutex::default() }
    }

    /// Those who hold it at the same time share one picture.
    pub fn unpacked(&self) -> Arc<RgbaImage> {
        let mut shared = self.unpacked.lock();
        shared.upgrade().unwrap_or_else(|| {
            let (width, height) = self.size;
            let bytes =
                lz4_flex::block::decompress(&self.lz4, 4 * width as usize * height as usize);
            let picture = bytes.ok().and_then(|bytes| RgbaImage::from_raw(width, height, bytes));
            let picture = Arc::new(picture.expect("it was packed from a picture of this size"));
            *shared = Arc::downgrade(&picture);
            picture
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picture_comes_back_whole_is_shared_and_is_freed_with_its_last_user() {
        let picture = RgbaImage::from_fn(9, 5, |x, y| [x as u8, y as u8, 7, 255].into());
        let packed = PackedImage::new(&picture);
        let first = packed.unpacked();
        assert!(*first == picture && Arc::ptr_eq(&first, &packed.unpacked()));
        assert_eq!(Arc::into_inner(first), Some(picture.clone()));
        assert_eq!(*packed.unpacked(), picture);
    }
}
