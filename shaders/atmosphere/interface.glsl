// What the host and the shaders both know of the atmosphere and fog.

#pragma host begin

const uint MAX_SCATTERED_SUNS = 4;
const uint MAX_FOGS = 16;

// The transmittance look-up table (LUT). Its axes are a ray's length to the top of the atmosphere, and the distance
// from its start to the horizon.
const uint TRANSMITTANCE_WIDTH = 256;
const uint TRANSMITTANCE_HEIGHT = 64;
// The multiple-scattering LUT. Its axes are the sun's elevation, and altitude. The ground light LUT is one such row.
const uint SCATTERED_WIDTH = 64;
const uint SCATTERED_HEIGHT = 32;
// The sky-view LUT. Its axes are the azimuth from the first sun, and the angle from the horizon. The rows above the
// horizon come first, and then those below it.
const uint SKY_WIDTH = 256;
const uint SKY_ROWS = 96;
const uint GROUND_ROWS = 48;

// What a planet's atmosphere is made of. Lengths are in planet radii.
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
    uint transmittance; // these three are the LUTs' textures
    uint multiple_scattering;
    uint ground_light;
};

struct AtmosphereSun {
    vec3 to_light;
    vec3 illuminance;
};

struct HeightFog {
    vec3 thinning; // how much the logarithm of its extinction falls per metre, along each axis
    float log_extinction; // at the view's origin
    vec3 albedo;
    float anisotropy;
    vec3 lit_at; // the relative position at which its sunlight is evaluated
};

// The atmosphere and the fogs, as seen from one view's position.
struct Atmosphere {
    uint is_enabled; // 0 for a view with neither an atmosphere nor fog
    Medium medium;
    vec3 up;
    float altitude; // in radii
    vec3 sunward; // the horizontal direction towards the first sun
    float radii_per_metre;
    uint sky; // the sky-view LUT's texture, or NONE if each pixel's ray is marched
    float sky_nits; // the radiance that a texel of 1 stands for
    float horizon; // the horizon's elevation
    float sky_span; // the angle from there to the sky's last row
    uint sun_count;
    AtmosphereSun suns[MAX_SCATTERED_SUNS];
    uint fog_count;
    HeightFog fogs[MAX_FOGS];
};

#pragma host end
