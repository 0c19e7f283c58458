mod material;
mod stage;
pub use self::material::{Material, ShadingModel};
pub use self::stage::Stage;
pub const MAX_JOINTS: usize = 208;
