/** The kind Config and the settings of each component. */
@NullMarked
package io.nodekeel.scheduling.model.config;

import org.jspecify.annotations.NullMarked;
