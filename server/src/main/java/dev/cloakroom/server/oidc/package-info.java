/** Single sign-on with OpenID Connect. */
@NullMarked
package dev.cloakroom.server.oidc;

import org.jspecify.annotations.NullMarked;
