/** What several types of outlet share: name templates, headers and file versions. */
@NullMarked
package dev.cloakroom.connectors.common;

import org.jspecify.annotations.NullMarked;
