// What the host and the shaders both know of the atmosphere and fog.

#pragma host begin

const uint MAX_SCATTERED_SUNS = 4;
const uint MAX_FOGS = 16;

// Over the length of a ray to the top of the air, and the distance from its start to the horizon.
const uint TRANSMITTANCE_WIDTH = 256;
const uint TRANSMITTANCE_HEIGHT = 64;
// Over the sun's height in the sky, and altitude. The light on the ground has one such row.
const uint SCATTERED_WIDTH = 64;
const uint SCATTERED_HEIGHT = 32;
// Over the angle from the first sun, and from the horizon: first upwards, and then downwards.
const uint SKY_WIDTH = 256;
const uint SKY_ROWS = 96;
const uint GROUND_ROWS = 48;

// What a planet's air is made of. Lengths are in planet radii.
struct Medium {
    vec3 rayleigh;
    float rayleigh_falloff; // one over its scale height
    vec3 ozone;
    float height; // 0 without an atmosphere
    vec3 ground_albedo;
    float mie_scattering;
    float mie_extinction;
    float mie_falloff;
    float mie_anisotropy;
    uint transmittance; // these three are textures
    uint multiple_scattering;
    uint ground_light;
};

struct AtmosphereSun {
    vec3 to_light;
    vec3 illuminance;
};

struct HeightFog {
    vec3 thinning; // what the logarithm of its extinction loses per metre
    float log_extinction; // at the view's origin
    vec3 albedo;
    float anisotropy;
    vec3 lit_at; // the relative position whose sunlight it gets
};

// The air as one place sees it.
struct Atmosphere {
    uint is_enabled; // 0 for a view with neither an atmosphere nor fog
    Medium medium;
    vec3 up;
    float altitude; // in radii
    vec3 sunward; // level
    float radii_per_metre;
    uint sky; // a texture, or NONE where each pixel's ray is marched
    float sky_nits; // what a texel of 1 stands for
    float horizon; // its elevation
    float sky_span; // the angle from there to the sky's last row
    uint sun_count;
    AtmosphereSun suns[MAX_SCATTERED_SUNS];
    uint fog_count;
    HeightFog fogs[MAX_FOGS];
};

#pragma host end
