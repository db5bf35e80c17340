simtick_program(test_helics bridge.cpp)
target_link_libraries(test_helics PRIVATE HELICS::helics)
simtick_test(helics test_helics $<TARGET_FILE:simtick-helics> $<TARGET_FILE:HELICS::helics_broker>)
