package dev.cloakroom.engine.plugin;

import dev.cloakroom.spi.Provider;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import dev.cloakroom.spi.source.SourceDefinition;
import dev.cloakroom.spi.source.SourceProvider;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.spi.store.StoreProvider;
import java.util.List;

/**
 * One of the four things that a plug-in can add.
 *
 * @param <D> the type that its providers' {@code parse} returns
 */
public record PluginKind<D>(String name, Class<? extends Provider<D>> service) {
    public static final PluginKind<OutletDefinition> OUTLET = new PluginKind<>("outlet", OutletProvider.class);
    public static final PluginKind<SourceDefinition> SOURCE = new PluginKind<>("source", SourceProvider.class);
    public static final PluginKind<StoreDefinition> STORE = new PluginKind<>("store", StoreProvider.class);
    public static final PluginKind<StreamStep> STEP = new PluginKind<>("step", StepProvider.class);

    static final List<PluginKind<?>> ALL = List.of(OUTLET, SOURCE, STORE, STEP);
}
