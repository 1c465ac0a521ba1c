/** Spring Boot auto-configuration for the client, the JMS wrapper and a health indicator. */
@NullMarked
package dev.cloakroom.spring;

import org.jspecify.annotations.NullMarked;
