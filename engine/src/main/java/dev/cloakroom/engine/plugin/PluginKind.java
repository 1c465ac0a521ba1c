package dev.cloakroom.engine.plugin;

/**
 * One of the four things that a plug-in can add.
 *
 * @param <D> what its providers make of their settings
 */
public record PluginKind<D>(String name, Class<? extends Provider<D>> service) {
    public static final PluginKind<OutletDefinition> OUTLET = new PluginKind<>("outlet", OutletProvider.class);
    public static final PluginKind<SourceDefinition> SOURCE = new PluginKind<>("source", SourceProvider.class);
    public static final PluginKind<StoreDefinition> STORE = new PluginKind<>("store", StoreProvider.class);
    public static final PluginKind<StreamStep> STEP = new PluginKind<>("step", StepProvider.class);

    static final List<PluginKind<?>> ALL = List.of(OUTLET, SOURCE, STORE, STEP);
}
